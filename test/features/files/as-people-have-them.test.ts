// Files in legacy encodings, very large files, and names that only look like what is typed.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { times } from '../../support/model.ts';
import { failure, SECRET, setUp } from '../../support/tools.ts';

const sourceWith = (comment) => `#include <stdio.h>\r\n// ${comment}\r\nint total(int a, int b) { return a + b; }\r\n`;

test('source files in legacy encodings are read, searched and edited as text, and keep their encodings', async () => {
  const cases = [
    ['gbk', '计算两个数的总和', '计算', '返回'],
    ['big5', '計算兩個數的總和，並回傳結果', '回傳', '顯示'],
    ['shift_jis', '二つの数の合計を表示する', '表示', '計算'],
    ['euc-kr', '두 수의 합계를 계산합니다', '합계', '평균'],
    ['win1251', 'Возвращает сумму двух чисел', 'сумму', 'разность'],
    ['win1250', 'Zwraca sumę dwóch liczb całkowitych', 'sumę', 'różnicę'],
    ['win1252', 'Größe in € für die Übersicht', 'Größe', 'Höhe'],
  ];
  const files = cases.map(([encoding, comment]) => [encoding, iconv.encode(sourceWith(comment), encoding)]);
  const { call, workspace } = await setUp({ ...Object.fromEntries(files), utf8: '// 计算\n' });
  expect(await call('search_files', { pattern: '计算' })).toBe('gbk:2:// 计算两个数的总和\nutf8:1:// 计算');
  const comments = await call('search_files', { pattern: '^//' });
  for (const [path, comment, old_text, new_text] of cases) {
    expect(comments).toContain(`${path}:2:// ${comment}`);
    expect(await call('read_file', { path })).toContain(`${sourceWith(comment)}[Not UTF-8, so read as`);
    await call('edit_file', { path, old_text, new_text });
    expect(readFileSync(join(workspace, path))).toEqual(
      iconv.encode(sourceWith(comment.replace(old_text, new_text)), path),
    );
  }
});

test('an encoding that the agent names holds for its later edits', async () => {
  const { call, workspace } = await setUp({ dos: iconv.encode('╔═╗ Größe', 'cp437') });
  expect(await call('read_file', { path: 'dos', encoding: 'cp437' })).toBe('╔═╗ Größe');
  await call('edit_file', { path: 'dos', old_text: '═', new_text: '═╦═' });
  expect(readFileSync(join(workspace, 'dos'))).toEqual(iconv.encode('╔═╦═╗ Größe', 'cp437'));
  expect(await failure(call('read_file', { path: 'dos', encoding: 'runic' }))).toContain('not a known encoding');
});

test('a file that was converted from UTF-8 since it was last seen is read and edited in its new encoding', async () => {
  const { call, workspace } = await setUp();
  const [path, content] = ['total.c', sourceWith('计算两个数的总和')];
  await call('write_file', { path, content });
  writeFileSync(join(workspace, path), iconv.encode(content, 'gbk'));
  await call('edit_file', { path, old_text: '#include', new_text: '// 返回\n#include' });
  expect(readFileSync(join(workspace, path))).toEqual(iconv.encode(`// 返回\r\n${content}`, 'gbk'));
  expect(await call('read_file', { path })).toContain(content);
});

test('UTF-16 needs no byte order mark, and a stray byte in UTF-8 spoils neither the text nor itself', async () => {
  const stray = (text) =>
    Buffer.concat([Buffer.from(`${text} déjà vu à Zürich, née\n`), Buffer.from('cut \xc3\n', 'latin1')]);
  const wide = (text) => Buffer.from(`Name,Größe\r\n${text},12\r\n`, 'utf16le');
  const { call, workspace } = await setUp({ wide: wide('old'), stray: stray('old') });
  expect(await call('read_file', { path: 'wide' })).toBe('Name,Größe\r\nold,12\r\n');
  expect(await call('read_file', { path: 'stray' })).toContain('déjà vu à Zürich');
  for (const [path, bytesWith] of Object.entries({ wide, stray })) {
    await call('edit_file', { path, old_text: 'old', new_text: 'new' });
    expect(readFileSync(join(workspace, path))).toEqual(bytesWith('new'));
  }
  expect(await failure(call('edit_file', { path: 'stray', old_text: 'cut', new_text: 'x' }))).toContain(
    'would not keep',
  );
});

test('any lines of a log of 15 MB are read, counted from its start or its end', async () => {
  const line = (number) => `${String(number).padStart(6, '0')} ${'é'.repeat(46)}\n`;
  const lines = (first, count) => times(count, (index) => line(first + index)).join('');
  const { call } = await setUp({
    log: `${lines(1, 150_000)}key ${SECRET}`,
    wide: Buffer.from(`\uFEFF${lines(1, 100_000)}`, 'utf16le'),
    minified: 'x'.repeat(11e6),
  });
  const read = (offset, path = 'log') => call('read_file', { path, offset, limit: 5 });
  const followedBy = (offset, path = 'log') =>
    `[More follows. Continue with read_file, path ${path}, offset ${offset}.]`;
  // Line 10,486 lies across the end of the first megabyte.
  for (const first of [1, 10_486, 10_487, 149_000])
    expect(await read(first)).toBe(lines(first, 5) + followedBy(first + 5));
  expect(await read(-5)).toBe(`${lines(149_997, 4)}key [redacted secret]`);
  expect(await read(-20_000)).toBe(lines(130_002, 5) + followedBy(-19_995));
  expect(await read(200_000)).toBe('[Nothing at line 200000: log ends at line 150001.]');
  expect(await read(90_000, 'wide')).toBe(lines(90_000, 5) + followedBy(90_005, 'wide'));
  expect(await read(1, 'minified')).toMatch(/^x{50000}\n\[More.*offset 1 and column 50001\.\]$/);
});

test('a name that differs only in characters that look alike is found by every file tool', async () => {
  const names = {
    'Résumé.txt': 'Résumé.txt'.normalize('NFD'),
    'Shot at 9.41.00 AM.txt': 'Shot at 9.41.00\u202fAM.txt',
    "Anna's notes/2023-24.txt": 'Anna’s\u00a0notes/2023–24.txt',
    'ガイド(1).txt': 'ガイド（1）.txt'.normalize('NFD'),
  };
  const { call, onDisk, workspace } = await setUp(
    Object.fromEntries(Object.values(names).map((name) => [name, 'old'])),
  );
  for (const [path, real] of Object.entries(names)) {
    expect(await call('list_files', { pattern: path })).toBe(real);
    expect(await call('search_files', { pattern: 'old', path })).toBe(`${real}:1:old`);
    expect(await call('read_file', { path })).toBe('old');
    await call('write_file', { path, content: 'new' });
    expect(onDisk(real)).toBe('new');
  }
  expect(readdirSync(workspace)).toHaveLength(4);
  expect(await failure(call('read_file', { path: 'resume.TXT' }))).toContain(`Its folder has ${names['Résumé.txt']}`);
});

test('the exact name wins, and of two that only look like it neither is chosen', async () => {
  const { call } = await setUp({ 'a b': 'plain', 'a\u00a0b': 'other', 'c\u00a0d': '', 'c\u202fd': '' });
  expect(await call('read_file', { path: 'a b' })).toBe('plain');
  expect(await call('read_file', { path: 'a\u00a0b' })).toBe('other');
  expect(await failure(call('read_file', { path: 'c d' }))).toMatch(/does not exist\. Its folder has c.d or c.d/);
});
