// What is particular to a store in the data folder. test/platform/cluster has the counterparts for PostgreSQL.
import { execFileSync } from 'node:child_process';
import { renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editDatabase } from '../../support/database.ts';
import { tempFolder } from '../../support/folders.ts';
import { hang } from '../../support/model.ts';
import { startMuster, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

test.for([
  ['was down', 11, 'paused'],
  ['ran', 1, 'idle'],
])('a team that was silent for an hour while the server %s', async ([, minutesDown, state]) => {
  const { muster, team } = await startTeam({ script: { leader: [hang('Half'), 'Whole.'] } });
  await team.streams('Half');
  await muster.kill();
  await editDatabase(muster, 'UPDATE events SET at = at - 3600000');
  const lastAlive = new Date(Date.now() - minutesDown * 60_000);
  utimesSync(join(muster.data, 'alive'), lastAlive, lastAlive);
  await muster.start();
  expect((await team.reaches(state)).state).toBe(state);
  expect(team.all('conversation.recovered')).toEqual([{ type: 'conversation.recovered' }]);
});

test('while its database is gone, a server accepts nothing and says why', async () => {
  const { muster, team } = await startTeam({ script: { leader: () => 'Yes.' } });
  await team.reaches('idle');
  const away = join(tempFolder(), 'data');
  renameSync(muster.data, away);
  await expect(team.send('Lost?')).rejects.toThrow(`${muster.data}/muster.db was deleted, moved or replaced`);
  expect((await fetch(`${muster.url}/readyz`)).status).toBe(503);
  renameSync(away, muster.data);
  await team.reaches('paused');
  await team.send('Back');
  await team.reaches('idle');
  expect(team.all('message.queued', { from: 'user' }).map(({ text }) => text)).toEqual(['Go', 'Back']);
});

test('a full disk acknowledges nothing it did not store, says why, and the conversation resumes once there is room', async (context) => {
  const prlimit = needs(context, 'prlimit');
  const muster = await startMuster({ script: { leader: ({ step }) => (step === 0 ? hang('Half') : 'Whole.') } });
  const limitFiles = (bytes) => execFileSync(prlimit, ['--pid', String(muster.process.child.pid), `--fsize=${bytes}:`]);
  const team = await muster.create();
  await team.send('Go');
  await team.streams('Half');

  limitFiles(1);
  await expect(team.send('Not stored')).rejects.toMatchObject({ code: 'storage' });
  await team.until(() =>
    team.frames.some(({ type, message }) => type === 'problem' && /could not store.*disk/.test(message)),
  );
  limitFiles('unlimited');
  expect((await team.reaches('paused')).reason).toContain('could not store');
  expect(team.all('conversation.recovered')).toMatchObject([{ reloaded: true }]);
  await team.resume();
  await team.event('round.finished', { text: 'Whole.' });
  expect(muster.model.requests.map(({ text }) => text).join()).not.toContain('Not stored');
  expect(team.all('message.queued', { from: 'user' })).toHaveLength(1);
});
