import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';

const CAUSE = 'has been moved, renamed or deleted';
const write = call('write_file', { path: 'src/new.txt', content: 'x' });
const command = call('run_command', { command: 'mkdir -p "$PWD/src"' });

async function startIn(permissions, calls) {
  const parent = tempFolder({ 'project/a.txt': 'a' });
  const workspace = join(parent, 'project');
  const muster = await startMuster({ script: { leader: [calls, 'It is gone.', write, 'Done.'] } });
  const team = await muster.create({ workspace, permissions });
  const rename = (from, to) => renameSync(join(parent, from), join(parent, to));
  return { muster, team, parent, workspace, rename };
}

test('no tool makes a renamed workspace again, and work goes on once it is back', async () => {
  const calls = [
    write,
    command,
    call('edit_file', { path: 'a.txt', old_text: 'a', new_text: 'b' }),
    call('read_file', { path: 'a.txt' }),
    call('list_files', { pattern: '*' }),
  ];
  const { team, parent, workspace, rename } = await startIn('workspace', calls);
  rename('project', 'renamed');
  await team.send('Go');
  await team.reaches('idle');
  expect(team.all('tool.finished').map(({ output }) => output)).toEqual(
    calls.map(() => expect.stringContaining(`${workspace} ${CAUSE}`)),
  );
  expect(readdirSync(parent)).toEqual(['renamed']);

  rename('renamed', 'project');
  await team.send('It is back');
  await team.event('tool.finished', { outcome: 'ok' });
  expect(existsSync(join(workspace, 'src/new.txt'))).toBe(true);
});

test.each([
  ['a write', write],
  ['a command', command],
])('%s that awaited approval while the workspace was renamed does not run', async (_, waiting) => {
  const { team, parent, rename } = await startIn('ask', waiting);
  await team.send('Go');
  const { approval } = await team.event('approval.requested');
  rename('project', 'renamed');
  await team.decide({ approval, allow: true });
  expect((await team.event('tool.finished')).output).toContain(CAUSE);
  expect(readdirSync(parent)).toEqual(['renamed']);
});

test('a rewind in a renamed workspace is refused', async () => {
  const { team, parent, rename } = await startIn('workspace', write);
  await team.send('Go');
  await team.reaches('idle');
  rename('project', 'renamed');
  const seq = team.events.findIndex(({ type }) => type === 'message.queued') + 1;
  await expect(team.request('rewind', { seq })).rejects.toThrow(CAUSE);
  expect([readdirSync(parent), team.all('conversation.rewound')]).toEqual([['renamed'], []]);
});
