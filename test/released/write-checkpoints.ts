// Writes test/fixtures/stores/f39a096-checkpoints.json. Run it as write-fixtures.ts says.
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { dumpSqlite, portable } from './dump.ts';
import { CHECKPOINTED } from './project.ts';

const run = (command) => call('run_command', { command });
const JOBS = {
  one: [
    call('edit_file', { path: 'edited', old_text: 'old', new_text: 'new' }),
    run('echo new > src/1; rm private; echo new > made'),
  ],
  two: [run('rm src/2; sleep 600')],
};

const filesIn = (folder, encoding) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((file) => [relative(folder, file), readFileSync(file, encoding)]),
  );

test('checkpoints, with a command that a crash cut short', async () => {
  const leader = ({ last }) => JOBS[/Please (\w+)/.exec(last)?.[1]] ?? 'Done.';
  const muster = await startMuster({ script: { leader }, files: CHECKPOINTED });
  chmodSync(join(muster.workspace, 'private'), 0o600);
  const team = await muster.create({ permissions: 'unrestricted' });
  await team.send('Please one');
  await team.reaches('idle');
  await team.send('Please two');
  await expect.poll(() => existsSync(join(muster.workspace, 'src/2'))).toBe(false);
  await muster.kill();

  const folder = join(muster.data, 'checkpoints');
  const { 'workspace.json': _, ...checkpoints } = filesIn(join(folder, readdirSync(folder)[0]), 'base64');
  const fixture = { sql: portable(dumpSqlite(muster), muster), files: filesIn(muster.workspace, 'utf8'), checkpoints };
  writeFileSync('test/fixtures/stores/f39a096-checkpoints.json', `${JSON.stringify(fixture, null, 2)}\n`);
});
