import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { assign, call, times } from '../test/support/model.ts';
import { startMuster } from '../test/support/muster.ts';
import { report } from './support/measure.ts';

const KILLS = 200;

test(`${KILLS} SIGKILLs at random moments`, async () => {
  let calm = false;
  let commands = 0;
  const work = () =>
    Math.random() < 0.5
      ? call('run_command', { command: `echo ${++commands} >> effects` })
      : call('write_file', { path: `${Math.random()}`, content: 'x' });
  const slowly = (reply) => [reply, { until: sleep(Math.random() * 30) }];
  const muster = await startMuster({
    record: false,
    script: {
      leader: ({ text, last }) =>
        slowly(
          !text.includes('Assigned T1') && !text.includes('Worker_1')
            ? times(3, () => assign('Work'))
            : `Noted ${last.length}.`,
        ),
      summary: () => 'Work goes on.',
      '*': () => slowly(calm ? 'Finished.' : ['Working on it.', work()]),
    },
  });
  const teams = await Promise.all(
    times(3, () => muster.create({ permissions: 'unrestricted', budget: { tokens: 1e12 } })),
  );
  const acknowledged = teams.map(() => []);
  for (const team of teams) await team.send('Go');

  const chatter = teams.map(async (team, index) => {
    for (let count = 0; !calm; count++) {
      await team.send(`Message ${count}`, { to: 'all' });
      acknowledged[index].push(`Message ${count}`);
      await sleep(Math.random() * 300);
    }
  });
  for (let kill = 0; kill < KILLS; kill++) {
    await sleep(Math.random() * 1000);
    await muster.restart();
  }
  calm = true;
  await Promise.all(chatter);

  let unknown = 0;
  for (const [index, team] of teams.entries()) {
    await team.resume();
    await team.reaches('idle');
    // All that a viewer was ever shown, and every send that was acknowledged, is in the store once.
    const stored = await muster.watch(team.conversation);
    expect(stored.events).toEqual(team.events);
    expect(stored.all('message.queued', { from: 'user', to: 'leader' }).map(({ text }) => text)).toEqual([
      'Go',
      ...acknowledged[index],
    ]);
    expect(stored.all('tool.finished')).toHaveLength(stored.all('round.finished').flatMap(({ calls }) => calls).length);
    unknown += stored.all('tool.finished', { outcome: 'unknown' }).length;
  }
  const file = join(muster.workspace, 'effects');
  const effects = existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
  expect(new Set(effects).size).toBe(effects.length);
  await muster.kill();
  expect(new Database(join(muster.data, 'muster.db')).prepare('PRAGMA integrity_check').raw().get()).toEqual(['ok']);

  report('Crashes: nothing shown or acknowledged was lost, and no command ran twice', [
    {
      kills: KILLS,
      'events seen': teams.flatMap(({ events }) => events).length,
      'sends acknowledged': acknowledged.flat().length,
      'commands run': effects.length,
      'unknown outcomes': unknown,
    },
  ]);
});
