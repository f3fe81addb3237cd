// The data folder is a small tmpfs in a mount namespace that outlives the servers.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

const MB = 1024 * 1024;

async function startOnSmallDisk(context) {
  const [unshare, nsenter] = ['unshare', 'nsenter', 'bwrap'].map((name) => needs(context, name));
  const fill = call('run_command', { command: 'cat /dev/zero > /tmp/big' });
  const muster = await startMuster({
    script: { leader: ({ last }) => (last.includes('Fill') ? fill : 'Done.') },
    env: { MUSTER_DATABASE_URL: undefined },
  });
  await muster.kill();
  const mount = 'mount -t tmpfs -o size=24m tmpfs "$0" && echo mounted && exec cat';
  const keeper = spawn(unshare, [
    '--user',
    '--map-current-user',
    '--keep-caps',
    '--mount',
    'sh',
    '-c',
    mount,
    muster.data,
  ]);
  onTestFinished(() => keeper.kill());
  await once(keeper.stdout, 'data');
  const inside = [nsenter, `--target=${keeper.pid}`, '--user', '--mount', '--preserve-credentials'];
  await muster.start(inside);
  const data = `/proc/${keeper.pid}/root${muster.data}`;
  const room = () => statfsSync(data).bavail * statfsSync(data).bsize;

  /** A conversation whose command has filled the disk. */
  async function filler() {
    const team = await muster.create({ role: 'generalist' });
    await team.send('Fill the disk');
    await team.until(() => team.frames.some(({ type }) => type === 'problem'));
    return { team, tmp: join(muster.data, 'sandbox', team.conversation, 'tmp') };
  }
  return { muster, inside, data, room, filler };
}

test('when a command has filled the disk, errors name its folder, and deleting its conversation makes room', async (context) => {
  const { muster, room, filler } = await startOnSmallDisk(context);
  const other = await muster.create();
  const { team, tmp } = await filler();
  expect.soft(team.frames.find(({ type }) => type === 'problem').message).toContain(tmp);
  const settings = await muster.api('/settings', { method: 'PATCH', body: '{"retentionDays": 9}' });
  expect.soft((await settings.json()).error.message).toContain(tmp);
  const document = await muster.api('/roles/worker/knowledge?name=a.txt', { method: 'POST', body: 'Some words' });
  expect.soft((await document.json()).error.message).toContain(tmp);

  await team.request('delete');
  expect(room()).toBeGreaterThan(16 * MB);
  await other.send('Go on');
  await other.event('round.finished', { text: 'Done.' });
});

test('a start on a full disk names the folder to empty, and works once that is done', async (context) => {
  const { muster, inside, data, filler } = await startOnSmallDisk(context);
  const { team, tmp } = await filler();
  await muster.kill('SIGTERM');
  // The server gave back a little room as it stopped.
  expect(() => writeFileSync(join(data, 'sandbox', team.conversation, 'tmp/more'), Buffer.alloc(24 * MB))).toThrow(
    'ENOSPC',
  );
  await expect(muster.start(inside)).rejects.toThrow(tmp);

  execFileSync(inside[0], [...inside.slice(1), 'find', tmp, '-mindepth', '1', '-delete']);
  await muster.start(inside);
  await (await muster.watch(team.conversation)).event('round.finished', { text: 'Done.' });
});

test('a conversation can be deleted even if something else has filled the disk', async (context) => {
  const { muster, data } = await startOnSmallDisk(context);
  const team = await muster.create();
  await team.send('Go');
  await team.event('round.finished', { text: 'Done.' });
  expect(() => writeFileSync(join(data, 'film.mp4'), Buffer.alloc(24 * MB))).toThrow('ENOSPC');
  await expect.soft(muster.create()).rejects.toThrow('film.mp4');
  await team.request('delete');
  expect((await (await muster.api('/conversations')).json()).conversations).toEqual([]);
});
