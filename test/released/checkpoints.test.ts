// Checkpoints that the release f39a096 stored. write-checkpoints.ts made them.
import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editDatabase } from '../support/database.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { startMuster } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { contents, driving, run } from '../workspace/checkpoints/support.ts';
import { CHECKPOINTED, WORKSPACE } from './project.ts';

async function restoreFixture() {
  const file = new URL('../fixtures/stores/f39a096-checkpoints.json', import.meta.url);
  const { sql, files, checkpoints } = JSON.parse(readFileSync(file, 'utf8'));
  const [data, workspace] = [tempFolder(), tempFolder(files)];
  const directory = join(data, 'checkpoints', createHash('sha256').update(workspace).digest('hex').slice(0, 32));
  mkdirSync(join(directory, 'refs'), { recursive: true });
  for (const [path, text] of Object.entries(checkpoints))
    writeFiles(directory, { [path]: Buffer.from(text, 'base64') });
  writeFiles(directory, { 'workspace.json': JSON.stringify(workspace) });
  await editDatabase({ data, environment: {} }, `BEGIN; ${sql.replaceAll(WORKSPACE, workspace)} COMMIT`);
  return { data, workspace };
}

test('old changes are listed, new ones join them, and a rewind takes back both', async (context) => {
  needs(context, 'git');
  const { data, workspace } = await restoreFixture();
  const muster = await startMuster({
    script: { leader: ({ last }) => (last.includes('Please three') ? run('echo newer > src/1; rm src/3') : 'Done.') },
    env: { MUSTER_DATABASE_URL: undefined },
    args: ['--data', data, '--workspace', workspace],
  });
  const [{ id }] = (await (await muster.api('/conversations')).json()).conversations;
  const team = driving(muster, await muster.watch(id));
  await team.event('conversation.recovered');

  const { files, unlisted, unrestorable } = await team.changes();
  expect(files.map(({ kind, path, contested }) => [kind, path, contested])).toEqual([
    ['changed', 'edited', false],
    ['added', 'made', false],
    ['deleted', 'private', false],
    ['changed', 'src/1', false],
    ['deleted', 'src/2', true],
  ]);
  expect([unlisted, unrestorable.length]).toEqual([undefined, 1]);
  expect((await team.diff('src/1')).diff).toContain('-old src/1\n+new\n');

  await team.say('Please three');
  const { seq } = team.frames.find(({ event }) => event?.text === 'Please one');
  const { restored } = await team.rewind(seq, ['src/2']);
  expect(restored).toEqual(['edited', 'made', 'private', 'src/1', 'src/2', 'src/3']);
  const original = tempFolder(CHECKPOINTED);
  chmodSync(join(original, 'private'), 0o600);
  expect(contents(workspace)).toEqual(contents(original));
});
