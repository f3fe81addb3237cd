import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { failure, numbered, setUp } from './harness.ts';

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
  const { call } = setUp({ ...project, ...extra });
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
  const { call, workspace } = setUp({ '.git/HEAD': '', '.gitignore': '/workspace/\n', 'workspace/src/a.ts': '' });
  expect(await call('list_files', { pattern: '*' }, { workspace: join(workspace, 'workspace') })).toBe('src/a.ts');
});

test("in a repository's subfolder, the sandbox's empty .git brings no ignored file back", async () => {
  const { call, workspace } = setUp({ '.git/HEAD': '', '.gitignore': 'dist\n', 'app/a.ts': '', 'app/dist/a.js': '' });
  mkdirSync(join(workspace, 'app/.git'));
  expect(await call('list_files', { pattern: '*' }, { workspace: join(workspace, 'app') })).toBe('a.ts');
});

test('patterns and paths are never options, and the ripgrep configuration is not read', async () => {
  const { call, workspace } = setUp({ ...project, '-': 'dash', config: '--ignore-case\n' });
  vi.stubEnv('RIPGREP_CONFIG_PATH', join(workspace, 'config'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await call('search_files', { pattern: '--files' })).toBe('src/b.ts:1:--files');
  expect(await call('search_files', { pattern: 'dash', path: '-' })).toBe('-:1:dash');
  expect(await call('search_files', { pattern: 'NEEDLE' })).toBe('No matches.');
});

test('a bad pattern, a missing folder and a stop are errors', async () => {
  const { call, start } = setUp({ ['a'.repeat(200)]: '' });
  expect(await failure(call('search_files', { pattern: 'f(' }))).toContain('unclosed group');
  expect(await failure(call('list_files', { pattern: '*', path: 'nope' }))).toContain('no folder');
  expect(await failure(call('list_files', { pattern: `${'*a'.repeat(20)}[bc]` }))).toContain('fewer wildcards');
  const search = start('search_files', { pattern: 'a' });
  search.stop();
  expect(await failure(search.result)).toContain('stopped');
});

test('a long result is saved for its own conversation until that is erased', async () => {
  const { call, readPages, release, erase } = setUp({ n: numbered(3000) });
  expect(await call('search_files', { pattern: '.' })).toMatch(/n:2000:2000\n\[.*output:c1, offset 2001\.\]$/);
  release('one');
  expect((await readPages('output:c1')).join('').split('\n')).toHaveLength(3000);
  expect(await failure(call('read_file', { path: 'output:c1' }, { conversation: 'two' }))).toContain('There is no');
  await erase('one');
  expect(await failure(call('read_file', { path: 'output:c1' }))).toContain('There is no');
});

test('a search past 8 MB says that it stopped', async () => {
  const { call } = setUp({ wide: `${'x'.repeat(999)}\n`.repeat(9000) });
  expect(await call('search_files', { pattern: 'x' })).toMatch(/^\[Stopped at 8 MB/);
});

test('brackets and parentheses in names can be typed as they are', async () => {
  const { call } = setUp({ 'app/(auth)/[id]/page.tsx': '', 'app/page.tsx': '' });
  expect(await call('list_files', { pattern: 'app/(auth)/[id]/*.tsx' })).toBe('app/(auth)/[id]/page.tsx');
});

test('a binary file that matches does not disturb the files around it', async () => {
  const { call } = setUp({ a: 'hit', late: `hit\n${numbered(100_000)}\0`, early: 'hit\0', z: 'hit\r\nhit' });
  expect(await call('search_files', { pattern: 'hit' })).toMatch(
    /^a:1:hit\nlate:1:hit\nlate:.*binary.*\nz:1:hit\nz:2:hit$/,
  );
  expect(await call('search_files', { pattern: 'hit', path: 'early' })).toBe('early is binary, and matches.');
});

test("what a role's rules keep it from reading is not found", async () => {
  const { call, scope } = setUp({ 'hr/pay': 'word', 'plans/next': 'word', 'src/a': 'word' });
  const rules = [
    { kind: 'read', pattern: 'hr/**', effect: 'deny' },
    { kind: 'read', pattern: 'plans/**', effect: 'ask' },
  ];
  const role = { permissions: 'workspace', setup: { ...scope.setup, rules } };
  expect(await call('list_files', { pattern: '*' }, role)).toBe('plans/next\nsrc/a');
  expect(await call('list_files', { pattern: '*', path: 'hr' }, role)).toContain('No files match');
  expect(await call('search_files', { pattern: 'word' }, role)).toBe('src/a:1:word');
  expect(await failure(call('search_files', { pattern: 'word', path: 'hr/pay' }, role))).toContain('closed');
});
