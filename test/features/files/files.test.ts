import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { failure, numbered, setUp } from '../../support/tools.ts';

test('the tools are brief, with schemas that every provider takes', async () => {
  const { muster, call } = await setUp();
  await call('list_files', { pattern: '*' });
  const fileTools = muster.model.requests[0].body.tools
    .map((tool) => tool.function)
    .filter(({ name }) => name.includes('_file'));
  const specs = fileTools.map(({ name, description, parameters }) => {
    const { properties, required } = parameters;
    for (const property of Object.values(properties)) {
      expect(property.type).toMatch(/^(string|integer|number|boolean)$/);
      expect(Object.keys(property).join()).not.toMatch(/pattern|maxLength/);
    }
    return { name, description, properties, required };
  });
  expect(specs).toHaveLength(5);
  expect(JSON.stringify(specs).length).toBeLessThan(2100);
});

test('read_file returns text as it is, or the lines asked for', async () => {
  const { call } = await setUp({ 'a.txt': 'één\r\ntwo\nthree', empty: '' });
  expect(await call('read_file', { path: 'a.txt' })).toBe('één\r\ntwo\nthree');
  expect(await call('read_file', { path: 'a.txt', offset: 0 })).toBe('één\r\ntwo\nthree');
  expect(await call('read_file', { path: 'a.txt', offset: 2, limit: 1 })).toMatch(/^two\n\[More.*offset 3\.\]$/);
  expect(await call('read_file', { path: 'a.txt', offset: 4 })).toContain('ends at line 3');
  expect(await failure(call('read_file', { path: 'a.txt', offset: 2, column: 9 }))).toContain('before column 9');
  expect(await call('read_file', { path: 'empty' })).toBe('[The file is empty.]');
});

test.each([
  ['many lines', numbered(4500), 3],
  ['exactly one page', numbered(2000), 1],
  ['wide lines', `${'é'.repeat(99)}\n`.repeat(600), 3],
  ['one very long line', `short\nx${'😀'.repeat(40_000)}\nlast`, 5],
])('a file of %s can be read whole, page by page', async (_, text, count) => {
  const pages = await (await setUp({ big: text })).readPages('big');
  expect(pages).toHaveLength(count);
  expect(pages.join('')).toBe(text);
  for (const page of pages) {
    expect(Buffer.byteLength(page)).toBeLessThanOrEqual(50_000);
    expect(page).not.toMatch(/\p{Surrogate}/u);
  }
});

test('what is not a text file gets a clear answer from every file tool', async (context) => {
  const { call, workspace } = await setUp({
    'folder/a': '',
    binary: Buffer.from([1, 0, 2]),
    huge: 'text\n'.repeat(2 ** 21 + 1),
  });
  execFileSync(needs(context, 'mkfifo'), [join(workspace, 'fifo')]);
  const causes = { folder: 'a folder', binary: 'binary', fifo: 'pipe', 'binary/a': 'not a folder' };
  for (const [path, cause] of Object.entries(causes)) {
    for (const tool of ['read_file', 'write_file', 'edit_file']) {
      expect(await failure(call(tool, { path, content: 'x', old_text: 'a', new_text: 'b' }))).toContain(cause);
    }
  }
  expect(await failure(call('edit_file', { path: 'huge', old_text: 'a', new_text: 'b' }))).toContain('10 MB');
  expect(await failure(call('search_files', { pattern: 'a', path: 'fifo' }))).toContain('regular file');
  expect(await call('search_files', { pattern: 'a' })).toBe('No matches.');
  expect(await failure(call('read_file', { path: 'missing' }))).toContain('does not exist');
});

test('write_file makes folders and leaves nothing else behind', async () => {
  const { call, onDisk, workspace } = await setUp();
  expect(await call('write_file', { path: 'a/b/c.txt', content: 'é' })).toBe('Created a/b/c.txt (2 bytes).');
  expect(await call('write_file', { path: 'a/b/c.txt', content: 'new' })).toContain('Replaced');
  expect(onDisk('a/b/c.txt')).toBe('new');
  expect(readdirSync(join(workspace, 'a/b'))).toEqual(['c.txt']);
});

test('edit_file needs one match unless all is set, and takes $ literally', async () => {
  const { call, onDisk } = await setUp({ a: 'x x aaa', many: 'x'.repeat(4000) });
  const edit = (old_text, new_text, all = false) => call('edit_file', { path: 'a', old_text, new_text, all });
  expect(await failure(edit('x', 'y'))).toContain('2 matches');
  expect(await failure(edit('aa', 'y'))).toContain('2 matches');
  expect(await failure(edit('z', 'y'))).toContain('not found');
  expect(await failure(edit('', 'y'))).toContain('empty');
  const swelling = { path: 'many', old_text: 'x', new_text: 'y'.repeat(3000), all: true };
  expect(await failure(call('edit_file', swelling))).toContain('10 MB');
  expect(await edit('x', "$& $' $$", true)).toBe('Replaced 2 matches in a.');
  expect(onDisk('a')).toBe("$& $' $$ $& $' $$ aaa");
});

test('edit_file keeps line ends, the byte order mark and the mode', async () => {
  const { call, onDisk, workspace } = await setUp({ dos: '\uFEFFa\r\nb\r\nc\r\n', mixed: 'a\r\nb\nc\r\nd\n' });
  chmodSync(join(workspace, 'dos'), 0o751);
  await call('edit_file', { path: 'dos', old_text: 'a\nb', new_text: 'A\nnew\nB' });
  await call('edit_file', { path: 'dos', old_text: 'c', new_text: 'c\nd' });
  await call('edit_file', { path: 'mixed', old_text: 'a\nb\nc', new_text: 'a\nB\nc' });
  expect(onDisk('dos')).toBe('\uFEFFA\r\nnew\r\nB\r\nc\r\nd\r\n');
  expect(onDisk('mixed')).toBe('a\r\nB\nc\r\nd\n');
  expect(statSync(join(workspace, 'dos')).mode & 0o777).toBe(0o751);
});

test('an edit leaves everything around the match as it was', async () => {
  const { call, onDisk, workspace } = await setUp();
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '\r\n', '\r', '😀', '\uFEFF', '$') });
  let count = 0;
  const property = fc.asyncProperty(text, text, async (before, after) => {
    const path = `file${count++}`;
    writeFiles(workspace, { [path]: `${before}<\r\n>${after}` });
    await call('edit_file', { path, old_text: '<\n>', new_text: '(\n)' });
    expect(onDisk(path)).toBe(`${before}(\r\n)${after}`);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.each([
  ['UTF-8 with a byte order mark', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16LE', utf16],
  ['UTF-16BE', (text) => utf16(text).swap16()],
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
])('a file in %s is read, edited and replaced in that encoding', async (_, encode) => {
  const { call, workspace } = await setUp({ a: encode('café\r\nau lait\r\n') });
  expect(await call('read_file', { path: 'a' })).toMatch(/^café\r\nau lait\r\n/);
  await call('edit_file', { path: 'a', old_text: 'é\nau lait', new_text: 'é\ncrème' });
  expect(readFileSync(join(workspace, 'a'))).toEqual(encode('café\r\ncrème\r\n'));
  await call('write_file', { path: 'a', content: 'thé' });
  expect(readFileSync(join(workspace, 'a'))).toEqual(encode('thé'));
});

test('an edit leaves the bytes of an unknown encoding as they are', async () => {
  const { call, workspace } = await setUp();
  const bytes = fc.uint8Array({ min: 0x80 });
  let count = 0;
  const property = fc.asyncProperty(bytes, bytes, async (before, after) => {
    const path = `file${count++}`;
    const around = (word) => Buffer.concat([Buffer.from('#'), before, Buffer.from(word), after]);
    writeFiles(workspace, { [path]: around('old') });
    const edit = () => call('edit_file', { path, old_text: 'old', new_text: 'newer' });
    await edit().catch(async ({ message }) => {
      expect(message).toMatch(/Latin1 to edit around|not found/);
      await call('read_file', { path, encoding: 'Latin1' });
      await edit();
    });
    expect(readFileSync(join(workspace, path))).toEqual(around('newer'));
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });

  writeFiles(workspace, { old: Buffer.from('café', 'latin1') });
  expect(await call('read_file', { path: 'old' })).toContain('read as Windows-1252');
  expect(await failure(call('edit_file', { path: 'old', old_text: 'c', new_text: '茶' }))).toContain(
    'cannot hold "茶"',
  );
});

test.each([
  [
    'spaces for tabs',
    'f\n\tif a:\n\t\tb\ng',
    '  if a:\n    b',
    '  if a:\n    if c:\n      b',
    'f\n\tif a:\n\t\tif c:\n\t\t\tb\ng',
  ],
  [
    'no outer indent',
    '    if a:\n        b\n',
    'if a:\n    b\n',
    'if a:\n    b\n\nc\n',
    '    if a:\n        b\n\n    c\n',
  ],
  ['too much indent', 'a\n  b\n', '    a\n      b', '    a\n      c', 'a\n  c\n'],
  ['trailing spaces', 'x\r\na  \r\nb\r\n', 'a\nb', 'a\nc', 'x\r\na  \r\nc\r\n'],
  ['inner spaces', 'a   = 1\nb = 2', 'a = 1\n', '', 'b = 2'],
  ['a last line end that the file lacks', 'a\n  b', 'b\n', 'c', 'a\n  c'],
  ['an exact match beside a loose one', 'a  b\na b\n', 'a b', 'c', 'a  b\nc\n'],
])('an edit tolerates %s', async (_, before, old_text, new_text, after) => {
  const { call, onDisk } = await setUp({ a: before });
  await call('edit_file', { path: 'a', old_text, new_text });
  expect(onDisk('a')).toBe(after);
});

test('a loose match must be unique too, and must have the same words and nesting', async () => {
  const { call, onDisk } = await setUp({ a: 'x  y\n\tx   y\nif a:\n  b\nc\n' });
  const edit = (old_text, all = false) => call('edit_file', { path: 'a', old_text, new_text: 'z', all });
  expect(await failure(edit('x y'))).toContain('2 matches');
  for (const text of ['xy', 'if a:\nb', 'if a:\n    b\n    c', ' \n ']) {
    expect(await failure(edit(text))).toContain('not found');
  }
  expect(await edit('x y', true)).toMatch(/2 matches.*whitespace differed/);
  expect(onDisk('a')).toBe('z\n\tz\nif a:\n  b\nc\n');
});
