import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { prepareServers } from '../../platform/cluster/support.ts';
import { addStandIn, shell, startWithStandIn } from '../../support/agents.ts';
import { assign, call, gate, hang } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';

const isAnyRunningWith = (variable) =>
  readdirSync('/proc').some((pid) =>
    unlessFails(() => readFileSync(`/proc/${pid}/environ`, 'utf8'))?.includes(variable),
  );

test('its process ends during a long wait, and one that cannot load its session goes on from the journal', async (context) => {
  const [mark, work] = [randomUUID(), gate()];
  const muster = await startWithStandIn(context, {
    env: { MUSTER_AGENT_IDLE_TIMEOUT: '0.2' },
    agentEnv: { FORGETS: mark },
    roles: { 'worker.md': '---\nid: worker\nname: Worker\ndescription: Works.\nmodel: scripted\n---\nYou work.\n' },
    script: {
      leader: [assign('Count', { wait: true }), 'Seven it is.'],
      Worker_1: [{ text: 'Seven.', until: work }],
    },
  });
  const team = await muster.create({ model: 'stand-in' });
  await team.send('Go');
  await team.streams('Seven.');
  await team.until(() => !isAnyRunningWith(mark));
  work.open();
  await team.event('round.finished', { text: 'Seven it is.' });
  expect(muster.model.requestsOf('leader')[1].last).toMatch(/Go.*\[You called] assign.*Seven\./s);
  expect(team.state.tasks).toHaveLength(1);
});

test('a stop ends its command, and a limit ends its turn', async (context) => {
  const muster = await startWithStandIn(context, {
    script: {
      leader: ({ step, last }) => (step === 0 || last.includes('Again') ? assign('Work', { max_turns: 2 }) : 'Noted.'),
      Worker_1: [shell('sleep 100'), 'It was stopped.'],
      Worker_2: [shell('true 1'), shell('true 2'), hang()],
    },
  });
  const team = await muster.create();
  await team.send('Go');
  await team.event('tool.started', { agent: 'Worker_1' });
  await team.stop();
  await team.event('tool.finished', { outcome: 'interrupted' });
  await team.send('Again');
  expect((await team.event('agent.stopped', { agent: 'Worker_2' })).reason).toContain('max_turns');
  await team.until(() => muster.model.requestsOf('Worker_2')[2]?.aborted !== false);
});

test('one that dies is started again, and one that breaks the protocol or hangs is reported', async (context) => {
  const muster = await startWithStandIn(context, {
    env: { MUSTER_SILENCE_TIMEOUT: '8' },
    script: { leader: [call('die'), hang(), call('garble')] },
  });
  const team = await muster.create({ model: 'stand-in', permissions: 'unrestricted' });
  await team.send('Go');
  await team.reaches('paused');
  expect(team.all('round.finished').map(({ error }) => error)).toEqual([
    expect.stringMatching(/ended unexpectedly/),
    expect.stringMatching(/8 seconds/),
    expect.stringMatching(/not the protocol.*Welcome to the stand-in!/s),
  ]);
});

test('it moves to another server with its session, and repeats no call', async (context) => {
  needs(context, 'bwrap', 'git');
  const place = await prepareServers(context, {
    script: { leader: [shell('echo once >> count.txt'), hang('Half'), 'Whole.'] },
  });
  addStandIn(place);
  const holder = await place.add();
  const { conversation } = await holder.create({ model: 'stand-in' });
  const team = await (await place.add()).watch(conversation);
  await team.send('Go');
  await team.streams('Half');
  await holder.kill('SIGTERM');
  await team.event('round.finished', { text: 'Whole.' });
  expect(readFileSync(join(place.workspace, 'count.txt'), 'utf8')).toBe('once\n');
  expect(place.model.requests.at(-1).body.messages.length).toBeGreaterThan(2);
});
