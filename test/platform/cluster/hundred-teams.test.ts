import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { assign, call, gate, times } from '../../support/model.ts';
import { query, startPostgres } from '../../support/postgres.ts';
import { prepareServers } from './support.ts';

const TEAMS = 100;
const patiently = { timeout: 120_000, interval: 200 };

test('100 teams on three servers outlive a kill, a freeze and a crash of PostgreSQL', {
  timeout: 400_000,
}, async (context) => {
  const notes = tempFolder({ ran: '' });
  const stages = times(4, () => ({ end: gate(), reached: new Set() }));
  let stage = 0;
  let commands = 0;

  // Until a stage ends, half of the members are in a command and half in mid-stream. No two commands are alike.
  function member({ text }) {
    if (stage === stages.length) return 'Finished.';
    const team = Number(/Team (\d+)/.exec(text)[1]);
    const mark = `echo command-${++commands} >> ${notes}/ran`;
    stages[stage].reached.add(team);
    return (team + stage) % 2
      ? ['Running it.', call('run_command', { command: `${mark}; until [ -e ${notes}/${stage} ]; do sleep 1; done` })]
      : [{ text: 'Half and ', until: stages[stage].end, more: 'whole.' }, call('run_command', { command: mark })];
  }
  const leader = ({ text, body }) =>
    body.messages.some(({ role }) => role === 'assistant') ? 'Noted.' : assign(/Team \d+/.exec(text)[0]);

  const postgres = await startPostgres(context);
  const { add, holders, workspace } = await prepareServers(context, {
    url: postgres.url,
    script: { leader, '*': member },
    record: false,
  });
  const [killed, frozen, steady] = await Promise.all([add(), add(), add()]);
  const teams = await Promise.all(
    times(TEAMS, async (index) => {
      mkdirSync(join(workspace, `${index}`));
      const team = await (index % 3 ? steady : frozen).create({ workspace: `${index}`, permissions: 'unrestricted' });
      await team.send(`Team ${index}`);
      return team;
    }),
  );
  const heldBy = (server) => [...holders().values()].filter((holder) => holder === server).length;
  const allReach = () => expect.poll(() => stages[stage].reached.size, patiently).toBe(TEAMS);

  /** Ends the stage and messages every team. The fault strikes amid their commits, once some are acknowledged. */
  const acknowledged = teams.map(() => []);
  async function advance(fault) {
    const text = `Message ${stage}`;
    writeFileSync(join(notes, `${stage}`), '');
    stages[stage++].end.open();
    const sends = teams.map((team, index) =>
      team.send(text).then(
        () => acknowledged[index].push(text),
        ({ code }) => expect(['disconnected', 'storage']).toContain(code),
      ),
    );
    await Promise.race(sends);
    await fault();
    await Promise.all(sends);
  }

  await allReach();
  for (const server of [killed, frozen, steady]) expect(heldBy(server)).toBeGreaterThan(0);
  await advance(() => killed.kill());
  await allReach();
  await advance(async () => {
    frozen.child.kill('SIGSTOP');
    await expect.poll(() => heldBy(steady), patiently).toBe(TEAMS);
    frozen.child.kill('SIGCONT');
  });
  await allReach();
  await advance(() => postgres.restart('immediate'));
  await allReach();
  await advance(() => {});
  const isDone = (team) => team.state.state === 'idle' && team.all('message.queued', { kind: 'result' }).length === 1;
  await expect.poll(() => teams.filter(isDone).length, patiently).toBe(TEAMS);

  // Each viewer has checked that its events and deltas have no gap. Here they prove to be the stored ones.
  const stored = await query(postgres.url, 'SELECT conversation, json FROM muster.events ORDER BY seq');
  const started = new Set();
  for (const [index, team] of teams.entries()) {
    const events = stored.filter((row) => row.conversation === team.conversation).map((row) => JSON.parse(row.json));
    expect(team.events).toEqual(events.slice(0, team.events.length));
    for (const text of acknowledged[index])
      expect(events.filter((event) => event.type === 'message.queued' && event.text === text)).toHaveLength(1);
    expect(team.all('conversation.state', { state: 'paused' })).toEqual([]);
    for (const { call, arguments: given } of team.all('round.finished').flatMap(({ calls }) => calls))
      if (team.all('tool.started', { call }).length === 1) started.add(/command-\d+/.exec(given)?.[0]);
  }
  expect(acknowledged.flat().length).toBeGreaterThan(TEAMS);
  const ran = readFileSync(join(notes, 'ran'), 'utf8').trim().split('\n');
  expect(ran.length).toBeGreaterThan(TEAMS);
  expect(new Set(ran).size).toBe(ran.length);
  expect(ran.filter((command) => !started.has(command))).toEqual([]);
  expect(teams.flatMap((team) => team.all('tool.finished', { outcome: 'unknown' }))).not.toEqual([]);
  expect(frozen.drops + steady.drops).toBe(0);
});
