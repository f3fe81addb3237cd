import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ripgrep } from '../../../server/workspace/files/ripgrep.ts';
import { tempFolder } from '../../support/folders.ts';
import { roleFile } from '../../support/muster.ts';
import { failure, numbered, setUp } from '../../support/tools.ts';

const project = {
  '.gitignore': 'node_modules/\n*.log\n/src/made.ts\n',
  '.env.example': 'needle',
  'a.ts': 'hay\r\nneedle\r\n',
  'debug.log': 'needle',
  'node_modules/x/index.ts': 'needle',
  'src/b.ts': '--files',
  'src/deep/c.ts': 'hay',
  'src/made.ts': 'needle',
};

test.each([
  ['a repository', { '.git/HEAD': 'needle' }],
  ['a plain folder', {}],
])('in %s, ignored files stay hidden whatever the pattern', async (_, extra) => {
  const { call } = await setUp({ ...project, ...extra });
  const list = async (pattern, path = '.') => (await call('list_files', { pattern, path })).split('\n');
  expect(await list('**/*')).toEqual(['.env.example', '.gitignore', 'a.ts', 'src/b.ts', 'src/deep/c.ts']);
  expect(await list('*.ts')).toEqual(['a.ts', 'src/b.ts', 'src/deep/c.ts']);
  expect(await list('**/*.{ts,log}')).toEqual(['a.ts', 'src/b.ts', 'src/deep/c.ts']);
  expect(await list('.*')).toEqual(['.env.example', '.gitignore']);
  expect(await list('./*.ts')).toEqual(['a.ts']);
  expect(await list('src/*.ts')).toEqual(['src/b.ts']);
  expect(await list('*', 'src')).toEqual(['src/b.ts', 'src/deep/c.ts']);
  expect(await list('deep/*', 'src')).toEqual(['src/deep/c.ts']);
  expect(await list('*.log')).toEqual([expect.stringContaining('No files match')]);
  expect(await call('search_files', { pattern: 'needle$' })).toBe('.env.example:1:needle\na.ts:2:needle');
});

test('a workspace that its parent repository ignores is still listed', async () => {
  const { open, workspace } = await setUp({ '.git/HEAD': '', '.gitignore': '/workspace/\n', 'workspace/src/a.ts': '' });
  const { call } = await open({ workspace: join(workspace, 'workspace') });
  expect(await call('list_files', { pattern: '*' })).toBe('src/a.ts');
});

test("in a repository's subfolder, an empty .git brings no ignored file back", async () => {
  const { open, workspace } = await setUp({
    '.git/HEAD': '',
    '.gitignore': 'dist\n',
    'app/a.ts': '',
    'app/dist/a.js': '',
  });
  mkdirSync(join(workspace, 'app/.git'));
  const { call } = await open({ workspace: join(workspace, 'app') });
  expect(await call('list_files', { pattern: '*' })).toBe('a.ts');
});

test('patterns and paths are never options, and the ripgrep configuration is not read', async () => {
  const env = { RIPGREP_CONFIG_PATH: join(tempFolder({ config: '--ignore-case\n' }), 'config') };
  const { call } = await setUp({ ...project, '-': 'dash' }, { env });
  expect(await call('search_files', { pattern: '--files' })).toBe('src/b.ts:1:--files');
  expect(await call('search_files', { pattern: 'dash', path: '-' })).toBe('-:1:dash');
  expect(await call('search_files', { pattern: 'NEEDLE' })).toBe('No matches.');
});

test('context gives the lines around each match, each line once', async () => {
  const { call } = await setUp({ a: 'one\n\nneedle\nneedle\nfive\nsix\nseven\nneedle\n', b: 'needle\nend\n' });
  expect(await call('search_files', { pattern: 'needle', context: 1 })).toBe(
    'a:2-\na:3:needle\na:4:needle\na:5-five\na:7-seven\na:8:needle\nb:1:needle\nb:2-end',
  );
});

test('a bad pattern, a missing folder and a stop are errors', async () => {
  const { call, workspace, dataFolder } = await setUp({ ['a'.repeat(200)]: '' });
  expect(await failure(call('search_files', { pattern: 'f(' }))).toContain('unclosed group');
  expect(await failure(call('list_files', { pattern: '*', path: 'nope' }))).toContain('no folder');
  expect(await failure(call('list_files', { pattern: `${'*a'.repeat(20)}[bc]` }))).toContain('fewer wildcards');
  // A search is too quick for a stop to reach it over a socket.
  const stop = new AbortController();
  const search = ripgrep(['--files'], '.', { workspace, signal: stop.signal }, dataFolder);
  stop.abort();
  expect(await failure(search)).toContain('stopped');
});

test('a long result is saved for its own conversation until that is erased', async () => {
  const { start, readPages, open, team, dataFolder } = await setUp({ n: numbered(3000) });
  const search = await start('search_files', { pattern: '.' });
  const path = `output:${search.call}`;
  expect(await search.result()).toMatch(/n:2000:2000\n\[.*output:C[\d-]+, offset 2001\.\]$/);
  expect((await readPages(path)).join('').split('\n')).toHaveLength(3000);
  expect(await failure((await open()).call('read_file', { path }))).toContain('There is no');
  const saved = join(dataFolder, 'output', team.conversation);
  expect(existsSync(saved)).toBe(true);
  await team.request('delete');
  await expect.poll(() => existsSync(saved)).toBe(false);
});

test('a search past 8 MB says that it stopped', async () => {
  const { call } = await setUp({ wide: `${'x'.repeat(999)}\n`.repeat(9000) });
  expect(await call('search_files', { pattern: 'x' })).toMatch(/^\[Stopped at 8 MB/);
});

test('brackets and parentheses in names can be typed as they are', async () => {
  const { call } = await setUp({ 'app/(auth)/[id]/page.tsx': '', 'app/page.tsx': '' });
  expect(await call('list_files', { pattern: 'app/(auth)/[id]/*.tsx' })).toBe('app/(auth)/[id]/page.tsx');
});

test('a binary file that matches does not disturb the files around it', async () => {
  const { call } = await setUp({ a: 'hit', late: `hit\n${numbered(100_000)}\0`, early: 'hit\0', z: 'hit\r\nhit' });
  expect(await call('search_files', { pattern: 'hit' })).toMatch(
    /^a:1:hit\nlate:1:hit\nlate:.*binary.*\nz:1:hit\nz:2:hit$/,
  );
  expect(await call('search_files', { pattern: 'hit', path: 'early' })).toBe('early is binary, and matches.');
});

test("what a role's rules keep it from reading is not found", async () => {
  const roles = { 'wary.md': roleFile('Wary', 'permission: {read: {"hr/**": deny, "plans/**": ask}}') };
  const files = { 'hr/pay': 'word', 'plans/next': 'word', 'src/a': 'word' };
  const { call } = await setUp(files, { roles, create: { role: 'wary', permissions: 'workspace' } });
  expect(await call('list_files', { pattern: '*' })).toBe('plans/next\nsrc/a');
  expect(await call('list_files', { pattern: '*', path: 'hr' })).toContain('No files match');
  expect(await call('search_files', { pattern: 'word' })).toBe('src/a:1:word');
  expect(await failure(call('search_files', { pattern: 'word', path: 'hr/pay' }))).toContain('closed');
});
