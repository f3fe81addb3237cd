import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { failure, numbered, setUp } from './harness.ts';

const path = 'plan.md';
const bob = { agent: 'Bob_1' };

test('when two agents read and then write a file at once, the second is told who changed what', async () => {
  const { call, onDisk } = setUp({ [path]: 'title\nold\n' });
  await call('read_file', { path });
  await call('read_file', { path }, bob);
  const [, message] = await Promise.all([
    call('write_file', { path, content: 'title\nby Ada\n' }),
    failure(call('write_file', { path, content: 'title\nby Bob\n' }, bob)),
  ]);
  expect(message).toMatch(/changed by Ada_1[\s\S]*\n-old\n\+by Ada$/);
  const edit = () => call('edit_file', { path, old_text: 'title', new_text: 'Title' }, bob);
  expect(await failure(edit())).toContain('Ada_1');
  expect(onDisk(path)).toBe('title\nby Ada\n');

  await call('read_file', { path }, bob);
  await edit();
  expect(await failure(call('write_file', { path, content: '' }))).toContain('changed by Bob_1');
});

test('another conversation and someone outside are told apart', async () => {
  const { call, workspace, release } = setUp({ [path]: 'one' });
  await call('read_file', { path });
  await call('edit_file', { path, old_text: 'one', new_text: 'two' }, { conversation: 'other' });
  release('other');
  expect(await failure(call('write_file', { path, content: '' }))).toContain('another conversation');
  writeFiles(workspace, { [path]: numbered(300) });
  const message = await failure(call('write_file', { path, content: '' }));
  expect(message).toContain('someone outside');
  expect(message.split('\n').length).toBeLessThan(45);
});

test('a change from outside while the new text goes to disk is not overwritten', async () => {
  const { call, workspace, onDisk } = setUp({ [path]: 'one' });
  const editing = call('edit_file', { path, old_text: 'one', new_text: 'two' });
  writeFiles(workspace, { [path]: 'six' });
  expect(await failure(editing)).toContain('+six');
  expect(onDisk(path)).toBe('six');
});

test('a deleted file comes back only once the agent knows', async () => {
  const { call, workspace } = setUp({ [path]: 'one' });
  await call('read_file', { path });
  rmSync(join(workspace, path));
  expect(await failure(call('write_file', { path, content: 'two' }))).toContain('deleted');
  expect(await call('write_file', { path, content: 'two' })).toContain('Created');
});

test('only an agent that has seen all of a file may replace it', async () => {
  const { call, readPages, release } = setUp({ [path]: `first\n${numbered(4500)}` });
  const replace = () => call('write_file', { path, content: 'new' });
  expect(await failure(replace())).toContain('Read all of it');
  await call('edit_file', { path, old_text: 'first', new_text: 'First' });
  expect(await failure(replace())).toContain('Read all of it');
  await call('read_file', { path });
  await call('read_file', { path, offset: 4001 });
  expect(await failure(replace())).toContain('Read all of it');
  await readPages(path);
  expect(await replace()).toContain('Replaced');
  release('one');
  expect(await failure(replace())).toContain('Read all of it');
});

test('edits of different parts at once all land, and one of two creations does', async () => {
  const names = Array.from({ length: 10 }, (_, index) => `<${index}>`);
  const { call, onDisk } = setUp({ [path]: names.join('') });
  await Promise.all(names.map((agent) => call('edit_file', { path, old_text: agent, new_text: 'x' }, { agent })));
  expect(onDisk(path)).toBe('x'.repeat(10));
  const create = (agent) => call('write_file', { path: 'new', content: agent }, { agent });
  expect((await Promise.all([create('A'), failure(create('B'))]))[1]).toContain('already exists');
  expect(onDisk('new')).toBe('A');
});

test('past its capacity the memory forgets the oldest file, which must be read again', async () => {
  const large = ['a', 'b', 'c', 'd'];
  const { call } = setUp({ [path]: 'one', ...Object.fromEntries(large.map((name) => [name, name.repeat(9e6)])) });
  for (const name of [path, ...large]) await call('read_file', { path: name });
  expect(await failure(call('write_file', { path, content: 'two' }))).toContain('Read all of it');
  await call('read_file', { path });
  expect(await call('write_file', { path, content: 'two' })).toContain('Replaced');
});

test('content that starts with a byte order mark is saved with one mark, and can be written again', async () => {
  const { call, onDisk } = setUp();
  await call('write_file', { path, content: '\uFEFFone' });
  await call('write_file', { path, content: '\uFEFFtwo' });
  await call('edit_file', { path, old_text: 'two', new_text: 'three' });
  expect(onDisk(path)).toBe('\uFEFFthree');
});
