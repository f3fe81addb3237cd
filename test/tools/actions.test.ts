import { execFileSync } from 'node:child_process';
import { readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { needs } from '../support/programs.ts';
import { failure, numbered, SECRET, setUp } from './harness.ts';

const ARGUMENTS = { content: 'x', old_text: 'private', new_text: 'x' };

function setUpJudge(files, options) {
  const bench = setUp(files, options);
  const cautionOf = (tool, path, scope) => bench.judge(tool, { path, ...ARGUMENTS }, scope).action.caution;
  const link = (target, name) => symlinkSync(target, join(bench.workspace, name));
  const unguarded = (paths, scope) => paths.filter((path) => !cautionOf('write_file', path, scope));
  return { ...bench, cautionOf, link, unguarded };
}

test('the target is the real path, however it is spelled', () => {
  const { judge, link, workspace } = setUpJudge({ 'src/a': '' });
  link('src', 'other');
  for (const path of ['./src//a', 'x/../src/a', 'other/a', join(workspace, 'src/a')]) {
    expect(judge('read_file', { path }).action).toEqual({ kind: 'read', target: 'src/a' });
    for (const tool of ['write_file', 'edit_file']) {
      expect(judge(tool, { path, ...ARGUMENTS }).action).toMatchObject({ kind: 'write', target: 'src/a' });
    }
  }
});

test('a file of credentials needs a person, by any name, and is never searched', async () => {
  const closed = [
    '.env',
    'app/.ENV.local',
    'prod.env',
    'keys/id_ed25519',
    'tls.key',
    '.aws/credentials',
    'a\n\nb/.env',
  ];
  const open = ['.env.example', 'id_rsa.pub', 'src/env.ts', 'src/key.ts'];
  const { cautionOf, link, call } = setUpJudge(
    Object.fromEntries([...closed, ...open].map((path) => [path, 'private'])),
  );
  link('.env', 'notes');
  link('src/env.ts', '.env.test');
  for (const tool of ['read_file', 'edit_file', 'write_file']) {
    for (const path of [...closed, 'notes', '.env.test']) expect(cautionOf(tool, path)).toContain('credentials');
    for (const path of open) expect(cautionOf(tool, path)).toBeUndefined();
  }
  expect(cautionOf('write_file', 'new/.env')).toBeUndefined();

  const search = (path) => call('search_files', { pattern: 'private', path });
  expect(await search('.')).toBe(open.map((path) => `${path}:1:private`).join('\n'));
  expect(await search('.aws')).toBe('No matches.');
  for (const path of ['.env', 'notes', '.env.test'])
    expect(await failure(search(path))).toContain('closed to searches');
  expect(await call('list_files', { pattern: '*.key' })).toBe('tls.key');
});

test("a conflict does not show a credential that the user has put in an agent's file", async () => {
  const { call, workspace } = setUp();
  await call('write_file', { path: '.env', content: 'KEY=' });
  writeFiles(workspace, { '.env': 'KEY=private' });
  expect(await failure(call('write_file', { path: '.env', content: '' }))).toMatch(/changed by.*\n\(not shown\)$/);
});

test('what Muster or git obeys needs a person, in any letter case and through any link', () => {
  const ownFolders = [];
  const { unguarded, link, workspace, cautionOf } = setUpJudge(
    { 'kept/a': '', '.flocks/roles/b': '' },
    { host: { ownFolders } },
  );
  ownFolders.push(join(workspace, 'team'));
  link('.muster', 'alias');
  link('kept', '.opencode');
  link('../../linked.md', '.flocks/roles/a.md');
  const obeyed = ['.git', '.git/index', 'lib/.GIT/config', '.Muster/roles/a.md', '.mcp.json', '.vscode/MCP.json'];
  expect(unguarded([...obeyed, '.claude/agents/a.md', 'team/a.md', 'alias/mcp.json', 'kept/a', 'linked.md'])).toEqual(
    [],
  );
  const ordinary = ['.gitignore', '.github/workflows/ci.yml', '.vscode/settings.json', '.mustered', 'teams/a.md'];
  expect(unguarded(ordinary)).toEqual(ordinary);
  expect(cautionOf('read_file', '.mcp.json')).toBeUndefined();
});

test("git's hooks and configuration are protected wherever they are, from the moment that they move", (context) => {
  const { unguarded, link, workspace } = setUpJudge({ 'app/a': '', 'scripts/check': '', 'tools/hooks/a': '' });
  const git = (...args) => execFileSync(needs(context, 'git'), args, { cwd: workspace, stdio: 'ignore' });
  const paths = ['tools/hooks/pre-commit', 'shared.config', 'scripts/check', 'store/config', 'app/hooks/pre-push'];
  expect(unguarded(paths)).toEqual(paths);
  git('init', '--separate-git-dir', 'store');
  expect(unguarded(['store/config', 'store/hooks/pre-commit'])).toEqual([]);
  git('config', 'core.hooksPath', 'tools/hooks');
  git('config', 'include.path', '../shared.config');
  expect(unguarded(paths)).toEqual(['scripts/check', 'app/hooks/pre-push']);
  link('../../scripts/check', 'tools/hooks/pre-commit');
  expect(unguarded(paths)).toEqual(['app/hooks/pre-push']);

  git('config', 'core.hooksPath', 'app/.husky/_');
  const below = { project: join(workspace, 'app'), workspace: join(workspace, 'app') };
  expect(unguarded(['.husky/pre-commit', 'a'], below)).toEqual(['a']);
});

test('a call acts on the file that was judged, though its link changes', async () => {
  const { judge, link, workspace, onDisk } = setUpJudge({ plain: 'private notes', '.env': 'private key' });
  link('plain', 'link');
  const [read, edit] = ['read_file', 'edit_file'].map((tool) => judge(tool, { path: 'link', ...ARGUMENTS }));
  rmSync(join(workspace, 'link'));
  link('.env', 'link');
  expect(await read.run()).toBe('private notes');
  await edit.run();
  expect([onDisk('plain'), onDisk('.env')]).toEqual(['x notes', 'private key']);
});

test('a folder that becomes a link after the judgement leads nowhere', async () => {
  const { judge, link, workspace } = setUpJudge({ 'src/a': 'public' });
  const outside = tempFolder({ a: 'private', 'deep/b': '' });
  const calls = [
    judge('read_file', { path: 'src/a' }),
    judge('edit_file', { path: 'src/a', ...ARGUMENTS }),
    ...['src/new', 'src/deep/new', 'src/deep/more/new'].map((path) => judge('write_file', { path, content: 'x' })),
  ];
  renameSync(join(workspace, 'src'), join(workspace, 'old'));
  link(outside, 'src');
  for (const { run } of calls) expect(await failure(run())).toContain('link');
  expect(readdirSync(outside, { recursive: true }).sort()).toEqual(['a', 'deep', 'deep/b']);
});

test('the diff is the change that the call makes', async () => {
  const before = numbered(20);
  const { judge, onDisk } = setUp({ a: before });
  const edit = judge('edit_file', { path: 'a', old_text: '  10\n', new_text: '  ten\n' });
  const diff = edit.action.diff();
  expect(diff).toMatch(/^--- a\/a\n\+\+\+ b\/a\n@@ -7,7 \+7,7 @@\n/);
  await edit.run();
  expect(applyPatch(before, diff)).toBe(onDisk('a'));
  expect(judge('write_file', { path: 'b', content: 'x\n' }).action.diff()).toMatch(
    /^--- \/dev\/null\n.*\n@@.*\n\+x\n$/,
  );
  expect(judge('edit_file', { path: 'a', old_text: 'no\n', new_text: 'yes\n' }).action.diff()).toContain('-no\n+yes');
});

test('a diff is bounded, and shows no secret and no more of a credential file than it must', () => {
  const { judge } = setUp({ a: `${SECRET}\n${numbered(50_000)}`, '.env': 'A=private\nB=1\n' });
  const diff = judge('write_file', { path: 'a', content: 'y\n'.repeat(50_000) }).action.diff();
  expect(diff).toMatch(/\n-\[redacted secret\]\n[\s\S]*too long to show whole\.\]$/);
  expect(diff.split('\n')).toHaveLength(2001);
  expect(judge('edit_file', { path: '.env', old_text: 'B=1', new_text: 'B=2' }).action.diff()).toMatch(
    /@@\n-B=1\n\+B=2\n$/,
  );
});

test("a checkout in the data folder is open to its member alone, who can still read the user's attachments", async () => {
  const { call, dataFolder } = setUp({ '.muster/attachments/a': 'attached' });
  writeFiles(dataFolder, { 'checkouts/one/a': 'own', token: 'private' });
  const member = { workspace: join(dataFolder, 'checkouts/one'), checkout: 'one' };
  expect(await call('search_files', { pattern: '.' }, member)).toBe('a:1:own');
  expect(await call('read_file', { path: '.muster/attachments/a' }, member)).toBe('attached');
  expect(await failure(call('read_file', { path: '../../token' }, member))).toContain('outside');
  expect(await failure(call('read_file', { path: 'token' }, { workspace: dataFolder }))).toContain('data folder');

  const atHome = setUpJudge({ '.muster/checkouts/one/a': '' }, { dataIn: '.muster' });
  const workspace = join(atHome.dataFolder, 'checkouts/one');
  expect(atHome.unguarded(['a', '.mcp.json'], { workspace, checkout: 'one' })).toEqual(['a']);
});
