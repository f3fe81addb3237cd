import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createFileMemory } from '../../../server/workspace/files/file-memory.ts';
import { createFileChanger } from '../../../server/workspace/files/shared-files.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { failure, numbered, setUp } from '../../support/tools.ts';

const path = 'plan.md';

test('when two agents read and then write a file, the second is told who changed what', async () => {
  const { call, hire, onDisk } = await setUp({ [path]: 'title\nold\n' });
  const member = await hire();
  await call('read_file', { path });
  await member.call('read_file', { path });
  await call('write_file', { path, content: 'title\nby the leader\n' });
  const message = await failure(member.call('write_file', { path, content: 'title\nby the member\n' }));
  expect(message).toMatch(/changed by leader[\s\S]*\n-old\n\+by the leader$/);
  const edit = () => member.call('edit_file', { path, old_text: 'title', new_text: 'Title' });
  expect(await failure(edit())).toContain('leader');
  expect(onDisk(path)).toBe('title\nby the leader\n');

  await member.call('read_file', { path });
  await edit();
  expect(await failure(call('write_file', { path, content: '' }))).toContain('changed by Worker_1');
});

test('another conversation and someone outside are told apart', async () => {
  const { call, open, workspace } = await setUp({ [path]: 'one' });
  await call('read_file', { path });
  const other = await open();
  await other.call('edit_file', { path, old_text: 'one', new_text: 'two' });
  await other.team.request('delete');
  expect(await failure(call('write_file', { path, content: '' }))).toContain('another conversation');
  writeFiles(workspace, { [path]: numbered(300) });
  const message = await failure(call('write_file', { path, content: '' }));
  expect(message).toContain('someone outside');
  expect(message.split('\n').length).toBeLessThan(45);
});

test('a stop, or a change from outside, while the new text goes to disk calls the write off', async () => {
  const workspace = tempFolder({ [path]: 'one' });
  const file = join(workspace, path);
  const change = createFileChanger(createFileMemory(), () => []);
  // `apply` runs between the read and the write, which is a moment that no model can aim at.
  const write = (apply, signal) =>
    change({ file, name: path, author: { conversation: 'one', agent: 'leader', workspace, signal }, apply });
  await failure(write(() => 'two', AbortSignal.abort()));
  expect(readFileSync(file, 'utf8')).toBe('one');

  function interfere() {
    writeFiles(workspace, { [path]: 'six' });
    return 'two';
  }
  expect(await failure(write(interfere, new AbortController().signal))).toContain('+six');
  expect(readFileSync(file, 'utf8')).toBe('six');
  expect(readdirSync(workspace)).toEqual([path]);
});

test('a deleted file comes back only once the agent knows', async () => {
  const { call, workspace } = await setUp({ [path]: 'one' });
  await call('read_file', { path });
  rmSync(join(workspace, path));
  expect(await failure(call('write_file', { path, content: 'two' }))).toContain('deleted');
  expect(await call('write_file', { path, content: 'two' })).toContain('Created');
});

test('only an agent that has seen all of a file may replace it', async () => {
  const { call, readPages, muster } = await setUp({ [path]: `first\n${numbered(4500)}` });
  const replace = () => call('write_file', { path, content: 'new' });
  expect(await failure(replace())).toContain('Read all of it');
  await call('edit_file', { path, old_text: 'first', new_text: 'First' });
  expect(await failure(replace())).toContain('Read all of it');
  await call('read_file', { path });
  await call('read_file', { path, offset: 4001 });
  expect(await failure(replace())).toContain('Read all of it');
  await readPages(path);
  expect(await replace()).toContain('Replaced');
  await muster.restart('SIGTERM');
  expect(await failure(replace())).toContain('Read all of it');
});

test('edits of different parts at once all land, and one of two creations does', async () => {
  const names = Array.from({ length: 10 }, (_, index) => `<${index}>`);
  const { open, onDisk } = await setUp({ [path]: names.join('') });
  const agents = await Promise.all(names.map(() => open()));
  await Promise.all(
    agents.map(({ call }, index) => call('edit_file', { path, old_text: names[index], new_text: 'x' })),
  );
  expect(onDisk(path)).toBe('x'.repeat(10));

  const create = (index) => agents[index].call('write_file', { path: 'new', content: names[index] });
  const results = await Promise.allSettled([0, 1].map(create));
  const winner = results.findIndex(({ status }) => status === 'fulfilled');
  expect(results[1 - winner].reason.message).toContain('already exists');
  expect(onDisk('new')).toBe(names[winner]);
});

test('past its capacity the memory forgets the oldest file, which must be read again', async () => {
  const large = ['a', 'b', 'c', 'd'];
  const { call } = await setUp({ [path]: 'one', ...Object.fromEntries(large.map((name) => [name, name.repeat(9e6)])) });
  for (const name of [path, ...large]) await call('read_file', { path: name });
  expect(await failure(call('write_file', { path, content: 'two' }))).toContain('Read all of it');
  await call('read_file', { path });
  expect(await call('write_file', { path, content: 'two' })).toContain('Replaced');
});

test('content that starts with a byte order mark is saved with one mark, and can be written again', async () => {
  const { call, onDisk } = await setUp();
  await call('write_file', { path, content: '\uFEFFone' });
  await call('write_file', { path, content: '\uFEFFtwo' });
  await call('edit_file', { path, old_text: 'two', new_text: 'three' });
  expect(onDisk(path)).toBe('\uFEFFthree');
});
