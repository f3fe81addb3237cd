import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { startSandbox } from '../../workspace/sandbox/support.ts';

test('the file tools and commands share one /tmp, which belongs to their conversation', async (context) => {
  const users = tempFolder({ file: 'private' });
  const path = `/tmp/${basename(users)}-own/notes.txt`;
  const { run, use, open, team } = await startSandbox(context);
  const read = async (path) => (await use('read_file', { path })).output;

  await use('write_file', { path, content: 'one\n' });
  await use('edit_file', { path, old_text: 'one', new_text: 'two' });
  await run(`cat ${path} > /var/tmp/copy-of-notes; ln -s ${users}/file /tmp/link-to-file`);
  expect(await read('/tmp/copy-of-notes')).toBe('two\n');
  expect(existsSync(path)).toBe(false);
  expect(team.all('approval.requested')).toEqual([]);

  expect(await read('/tmp/link-to-file')).toContain('is a link');
  expect((await use('write_file', { path: '/tmp/link-to-file', content: '' })).output).toContain('is a link');
  expect(await read(join(users, 'file'))).toContain('outside the workspace');
  expect(await read('/tmp/../etc/hosts')).toContain('outside the workspace');
  expect(readFileSync(join(users, 'file'), 'utf8')).toBe('private');

  expect((await (await open()).use('read_file', { path })).output).toContain('does not exist');
  const unrestricted = await open({ permissions: 'unrestricted' });
  expect((await unrestricted.use('write_file', { path, content: '' })).output).toContain('outside the workspace');
});
