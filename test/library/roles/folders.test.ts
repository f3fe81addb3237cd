import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { catalogOf, roleFile } from './support.ts';

const role = (id, description = 'Helps.') => roleFile(`id: ${id}\ndescription: ${description}`);
const ids = (roles) => roles.map(({ id }) => id);

/** Files that were written a moment ago are always read again, so tests of the cache let them age. */
const age = () => sleep(100);

/** Root can read any file. */
function withoutRoot(run) {
  if (process.geteuid?.() !== 0) return run();
  process.seteuid('nobody');
  try {
    return run();
  } finally {
    process.seteuid(0);
  }
}

test('each folder shadows the weaker ones, which return when its file goes', async () => {
  const folders = ['trusted', 'workspace/.muster/roles', 'user', 'built-in'];
  const { root, roles } = catalogOf(Object.fromEntries(folders.map((name) => [`${name}/a.md`, role('scout', name)])));
  for (const folder of folders) {
    expect(roles()).toMatchObject([{ description: folder }]);
    rmSync(join(root, folder), { recursive: true });
    await nextTurn();
  }
  expect(roles()).toEqual([]);
});

test("a workspace's roles stay its own, however many workspaces are opened", () => {
  const { root, catalog, roles } = catalogOf({ 'workspace/.muster/roles/a.md': role('own'), 'user/b.md': role('all') });
  expect(ids(roles())).toEqual(['all', 'own']);
  for (let n = 0; n < 300; n++) expect(ids(catalog.roles(join(root, `other-${n}`)))).toEqual(['all']);
  expect(ids(roles())).toEqual(['all', 'own']);
});

test('only role files are read, and dot-folders only where trusted', () => {
  const { list } = catalogOf({
    'trusted/.claude/agents/a.md': role('dotted'),
    'trusted/.git/b.md': role('git'),
    'trusted/node_modules/c.md': role('package'),
    'user/.old/d.md': role('old'),
    'user/deep/er/E.MD': role('deep'),
    'user/README.md': '# Roles',
    'user/readme.zh-CN.md': '# 角色',
    'user/readme-writer.md': role('readme-writer'),
    'user/._resource-fork.md': '\0',
    'user/notes.txt': 'Notes',
    'user/skill/SKILL.md': role('skill'),
    'user/skill/references/f.md': role('reference'),
    'user/lamp/agent.yaml': 'description: Lights.',
    'user/lamp/notes.md': role('notes'),
  });
  expect(ids(list().roles)).toEqual(['deep', 'dotted', 'lamp', 'readme-writer']);
  expect(list().roles[2]).toMatchObject({ tools: [], notices: [{ code: 'no-prompt' }] });
  expect(list().refused).toEqual([]);
});

test('roles of equal rank with one id are all kept and reported', () => {
  const { root, list } = catalogOf({
    'trusted/a.md': roleFile('name: C# Expert\ndescription: Sharp.'),
    'also-trusted/c-expert.md': roleFile('name: C++ Expert\ndescription: Plus.'),
    'user/other.md': role('c-expert-2'),
    'user/weaker.md': role('c-expert'),
  });
  expect(list().roles).toMatchObject([
    { id: 'c-expert', name: 'C++ Expert', notices: [{ code: 'duplicate-id' }] },
    { id: 'c-expert-2', file: join(root, 'user/other.md'), notices: [] },
    { id: 'c-expert-3', name: 'C# Expert', notices: [{ code: 'duplicate-id' }] },
  ]);
  expect(list().shadowed).toEqual([
    { id: 'c-expert', file: join(root, 'user/weaker.md'), by: join(root, 'also-trusted/c-expert.md') },
  ]);
});

test('a file that is added, broken, mended or removed counts at once', async () => {
  const { root, roles, list } = catalogOf();
  const name = 'workspace/.muster/roles/new/scout.md';
  const after = async (change) => {
    await age();
    roles();
    change();
    await nextTurn();
    return [ids(roles()), list().refused.length];
  };
  expect(await after(() => writeFiles(root, { [name]: role('scout') }))).toEqual([['scout'], 0]);
  expect(await after(() => writeFiles(root, { [`${name}.md`]: role('guide') }))).toEqual([['guide', 'scout'], 0]);
  expect(await after(() => writeFiles(root, { [name]: roleFile('id: [') }))).toEqual([['guide'], 1]);
  expect(await after(() => writeFiles(root, { [name]: role('scout') }))).toEqual([['guide', 'scout'], 0]);
  expect(await after(() => rmSync(join(root, name)))).toEqual([['guide'], 0]);
});

test('edits of one size in quick succession are each seen', async () => {
  const { root, roles } = catalogOf({ 'user/a.md': role('a') });
  for (let edit = 100; edit < 300; edit++) {
    writeFileSync(join(root, 'user/a.md'), role('a', edit));
    await nextTurn();
    expect(roles()[0].description).toBe(`${edit}`);
  }
});

test('an edit to prompt.md is seen, and what did not change keeps its identity', async () => {
  const { root, roles } = catalogOf({
    'user/a.md': role('a'),
    'user/b/agent.yaml': 'name: b',
    'user/b/prompt.md': 'One',
  });
  const first = roles();
  await age();
  expect(roles()).toBe(first);
  writeFiles(root, { 'user/b/prompt.md': 'Two' });
  await nextTurn();
  expect(roles()[1].prompt).toBe('Two');
  expect(roles()[0]).toBe(first[0]);
});

test('links are followed once, and bad ones are named', () => {
  const { root, list } = catalogOf({ 'user/a.md': role('a'), 'elsewhere/b.md': role('b'), trusted: 'A file' });
  const links = { circle: '.', more: '../elsewhere', 'twin.md': 'a.md', 'self.md': 'self.md', 'lost.md': 'gone' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, 'user', name));
  expect(ids(list().roles)).toEqual(['a', 'b']);
  expect(list().refused).toEqual([
    { file: join(root, 'trusted'), reason: 'it is not a folder' },
    { file: join(root, 'user/lost.md'), reason: expect.stringContaining('missing') },
    { file: join(root, 'user/self.md'), reason: expect.stringContaining('circle') },
  ]);
});

test('a named pipe is refused, not waited for', (context) => {
  const { root, list } = catalogOf({ 'user/a.md': role('a') });
  const file = join(root, 'user/pipe.md');
  execFileSync(needs(context, 'mkfifo'), [file]);
  expect(list()).toMatchObject({ roles: [{ id: 'a' }], refused: [{ file, reason: 'it is not a regular file' }] });
});

test('an unreadable file is named, and loads once it is readable', async () => {
  const { root, list } = catalogOf({ 'user/a.md': role('a'), 'user/b.md': role('b') });
  const file = join(root, 'user/b.md');
  chmodSync(root, 0o755);
  chmodSync(file, 0);
  await age();
  expect(withoutRoot(list)).toMatchObject({
    roles: [{ id: 'a' }],
    refused: [{ file, reason: 'permission to read it is denied' }],
  });
  chmodSync(file, 0o644);
  await nextTurn();
  expect(ids(list().roles)).toEqual(['a', 'b']);
});

test('a folder with too many entries is cut short and named', () => {
  const clutter = Array.from({ length: 20_000 }, (_, n) => [`user/z${n}.txt`, '']);
  const { root, list } = catalogOf({ 'user/a.md': role('a'), ...Object.fromEntries(clutter) });
  expect(list()).toMatchObject({
    roles: [{ id: 'a' }],
    refused: [{ file: join(root, 'user'), reason: expect.stringContaining('first 20000') }],
  });
});
