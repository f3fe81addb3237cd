// An edit does what was meant, or says that it did not.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { failure, setUp } from '../../support/tools.ts';

test('lines that an edit adds stay in their block, though old_text starts inside the indentation', async () => {
  const { call, onDisk, workspace } = await setUp();
  const tabs = '\tif x:\n\t\tsave(x)\n';
  const spaces = 'if x:\n    a = 1\n    b = 2\n';
  const cases = [
    [tabs, '\tsave(x)', '\tsave(x)\n\tnotify(x)', `${tabs}\t\tnotify(x)\n`],
    [tabs, 'save(x)', 'save(x)\n\t\tnotify(x)', `${tabs}\t\tnotify(x)\n`],
    [spaces, '  b = 2', '  if y:\n      b = 2', 'if x:\n    a = 1\n    if y:\n        b = 2\n'],
    [spaces, 'a = 1\n    b = 2', 'a = 3\n    b = 4', 'if x:\n    a = 3\n    b = 4\n'],
    [spaces, 'a = 1\n', '', 'if x:\n    b = 2\n'],
    ['f {\n  a;\n}\n', 'a;', 'a;\n}\ng {', 'f {\n  a;\n}\ng {\n}\n'],
  ];
  for (const [index, [before, old_text, new_text, after]] of cases.entries()) {
    writeFiles(workspace, { [`${index}`]: before });
    await call('edit_file', { path: `${index}`, old_text, new_text });
    expect(onDisk(`${index}`)).toBe(after);
  }

  writeFiles(workspace, { tabs });
  for (const [old_text, new_text] of [
    ['save(x)', 'save(x)\nnotify(x)'],
    ['\tsave(x)', '\tsave(x)\n\t\tnotify(x)'],
  ])
    expect(await failure(call('edit_file', { path: 'tabs', old_text, new_text }))).toContain('full indentation');
  expect(onDisk('tabs')).toBe(tabs);
});

test('a replaced file keeps its line ends', async () => {
  const { call, onDisk } = await setUp({ dos: 'a\r\nb\r\n', mixed: 'a\nb\r\nc\n', unix: 'a\n' });
  async function replace(path, content) {
    await call('read_file', { path });
    return call('write_file', { path, content });
  }
  expect(await replace('dos', 'a\nnew\n')).toContain('keeps its CRLF');
  await replace('mixed', 'a\nb\nnew\n');
  await replace('unix', 'a\r\n');
  expect(['dos', 'mixed', 'unix'].map(onDisk)).toEqual(['a\r\nnew\r\n', 'a\nb\r\nnew\n', 'a\r\n']);
});

test('a file whose lines end in CR is edited like any other, and keeps them', async () => {
  const { call, onDisk } = await setUp({ mac: 'a\rb\rc\r' });
  await call('edit_file', { path: 'mac', old_text: 'a\nb', new_text: 'a\nnew\nb' });
  await call('edit_file', { path: 'mac', old_text: 'b\rc', new_text: 'b\rC' });
  expect(onDisk('mac')).toBe('a\rnew\rb\rC\r');
  await call('read_file', { path: 'mac' });
  await call('write_file', { path: 'mac', content: 'x\ny\n' });
  expect(onDisk('mac')).toBe('x\ry\r');
});

test('a comment that stands for the rest of the code does not replace it', async () => {
  const code = 'function a() {}\nfunction b() {}\nfunction c() {}\nfunction d() {}\n';
  const { call, onDisk } = await setUp({ 'a.js': code });
  await call('read_file', { path: 'a.js' });
  const content = 'function a(x) {}\n// ... rest of the code unchanged\n';
  expect(await failure(call('write_file', { path: 'a.js', content }))).toContain('Send the whole file');
  expect(onDisk('a.js')).toBe(code);
});

test('text is written as it is given, and a miss names the difference that cannot be seen', async () => {
  const { call, workspace } = await setUp({ a: 'He said “hi”\tin\u00a0time.\rbar\nnext\n' });
  const edit = (old_text, new_text = 'x') => call('edit_file', { path: 'a', old_text, new_text });
  expect(await failure(edit('said "hi"'))).toContain('look the same');
  expect(await failure(edit('in time'))).toContain('look the same');
  expect(await failure(edit('bar\\nnext'))).toContain('real line ends');
  await edit('next', '"\\n".join(x)');
  expect(readFileSync(join(workspace, 'a'), 'utf8')).toBe('He said “hi”\tin\u00a0time.\rbar\n"\\n".join(x)\n');
});

test("after the agent's own command has changed a file, its edits go ahead, and it is told once", async () => {
  const { call, onDisk } = await setUp({ a: 'import os\nx = 1\ny = 2\n' });
  const edit = (old_text, new_text) => call('edit_file', { path: 'a', old_text, new_text });
  await call('read_file', { path: 'a' });
  await call('run_command', { command: "sed 's/import os/import sys/' a > b && mv b a" });
  expect(await edit('x = 1', 'x = 3')).toMatch(/^Replaced 1 match.*that is kept:.*\+import sys/s);
  expect(await edit('y = 2', 'y = 4')).toBe('Replaced 1 match in a.');
  await edit('import sys', 'import re');
  expect(onDisk('a')).toBe('import re\nx = 3\ny = 4\n');
});

test('an edit still cannot undo a change that the agent has not seen', async () => {
  const { call, onDisk, workspace } = await setUp({ a: 'limit = 1\nuse(old)\n' });
  await call('read_file', { path: 'a' });
  const theirs = 'limit = 10\nuse(old)\nkeep(old)\n';
  writeFiles(workspace, { a: theirs });
  for (const change of [
    { old_text: 'limit = 1', new_text: 'limit = 2' },
    { old_text: 'old', new_text: 'new', all: true },
  ])
    expect(await failure(call('edit_file', { path: 'a', ...change }))).toContain('+limit = 10');
  expect(onDisk('a')).toBe(theirs);

  await call('edit_file', { path: 'a', old_text: 'use(old)', new_text: 'use(new)' });
  expect(await failure(call('write_file', { path: 'a', content: 'limit = 1\n' }))).toContain('Read it again');
  expect(onDisk('a')).toBe('limit = 10\nuse(new)\nkeep(old)\n');
});
