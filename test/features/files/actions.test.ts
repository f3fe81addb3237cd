import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { readBytes, writeBytes } from '../../../server/workspace/files/disk.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { roleFile } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { failure, numbered, SECRET, setUp } from '../../support/tools.ts';

const ARGUMENTS = { content: 'x', old_text: 'private', new_text: 'x' };

/** The role asks before reads as well, so that a person is shown every action. */
const roles = { 'wary.md': roleFile('Wary', 'permission: {read: ask}') };
const ASKING = { role: 'wary', permissions: 'ask' };

async function actionOf({ judge }, tool, args) {
  const { approval, refuse } = await judge(tool, args);
  await refuse();
  return approval;
}

async function setUpJudge(files, options) {
  const bench = await setUp(files, { roles, create: ASKING, ...options });
  const cautionOf = async (tool, path, agent = bench) => (await actionOf(agent, tool, { path, ...ARGUMENTS })).caution;
  const link = (target, name) => symlinkSync(target, join(bench.workspace, name));
  async function unguarded(paths, agent) {
    const found = [];
    for (const path of paths) if (!(await cautionOf('write_file', path, agent))) found.push(path);
    return found;
  }
  return { ...bench, cautionOf, link, unguarded };
}

test('the target is the real path, however it is spelled', async () => {
  const bench = await setUpJudge({ 'src/a': '' });
  bench.link('src', 'other');
  for (const path of ['./src//a', 'x/../src/a', 'other/a', join(bench.workspace, 'src/a')]) {
    expect(await actionOf(bench, 'read_file', { path })).toMatchObject({ kind: 'read', target: 'src/a' });
    for (const tool of ['write_file', 'edit_file']) {
      expect(await actionOf(bench, tool, { path, ...ARGUMENTS })).toMatchObject({ kind: 'write', target: 'src/a' });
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
  const {
    cautionOf,
    link,
    open: openTeam,
  } = await setUpJudge(Object.fromEntries([...closed, ...open].map((path) => [path, 'private'])));
  link('.env', 'notes');
  link('src/env.ts', '.env.test');
  for (const tool of ['read_file', 'edit_file', 'write_file']) {
    for (const path of [...closed, 'notes', '.env.test']) expect(await cautionOf(tool, path)).toContain('credentials');
    for (const path of open) expect(await cautionOf(tool, path)).toBeUndefined();
  }
  expect(await cautionOf('write_file', 'new/.env')).toBeUndefined();

  const { call } = await openTeam({ permissions: 'workspace' });
  const search = (path) => call('search_files', { pattern: 'private', path });
  expect(await search('.')).toBe(open.map((path) => `${path}:1:private`).join('\n'));
  expect(await search('.aws')).toBe('No matches.');
  for (const path of ['.env', 'notes', '.env.test'])
    expect(await failure(search(path))).toContain('closed to searches');
  expect(await call('list_files', { pattern: '*.key' })).toBe('tls.key');
});

test("a conflict does not show a credential that the user has put in an agent's file", async () => {
  const { call, workspace } = await setUp();
  await call('write_file', { path: '.env', content: 'KEY=' });
  writeFiles(workspace, { '.env': 'KEY=private' });
  expect(await failure(call('write_file', { path: '.env', content: '' }))).toMatch(/changed by.*\n\(not shown\)$/);
});

test('what Muster or git obeys needs a person, in any letter case and through any link', async () => {
  const workspace = tempFolder({ 'kept/a': '', '.flocks/roles/b': '', 'team/notes': '' });
  const link = (target, name) => symlinkSync(target, join(workspace, name));
  link('.muster', 'alias');
  link('kept', '.opencode');
  link('../../linked.md', '.flocks/roles/a.md');
  const args = ['--roles', join(workspace, 'team')];
  const { unguarded, cautionOf } = await setUpJudge({}, { create: { ...ASKING, workspace }, args });
  const obeyed = ['.git', '.git/index', 'lib/.GIT/config', '.Muster/roles/a.md', '.mcp.json', '.vscode/MCP.json'];
  expect(
    await unguarded([
      ...obeyed,
      '.claude/agents/a.md',
      'team/a.md',
      'alias/mcp.json',
      'kept/a',
      'sub/.muster/roles/a.md',
      'sub/.husky/pre-push',
      'linked.md',
    ]),
  ).toEqual([]);
  const ordinary = ['.gitignore', '.github/workflows/ci.yml', '.vscode/extensions.json', '.mustered', 'teams/a.md'];
  expect(await unguarded(ordinary)).toEqual(ordinary);
  expect(await cautionOf('read_file', '.mcp.json')).toBeUndefined();
});

test("git's hooks and configuration are protected wherever they are, from the moment that they move", async (context) => {
  const { unguarded, link, workspace, open } = await setUpJudge({
    'app/a': '',
    'scripts/check': '',
    'tools/hooks/a': '',
  });
  const git = (...args) => execFileSync(needs(context, 'git'), args, { cwd: workspace, stdio: 'ignore' });
  const paths = ['tools/hooks/pre-commit', 'shared.config', 'scripts/check', 'store/config', 'app/hooks/pre-push'];
  expect(await unguarded(paths)).toEqual(paths);
  git('init', '--separate-git-dir', 'store');
  expect(await unguarded(['store/config', 'store/hooks/pre-commit'])).toEqual([]);
  git('config', 'core.hooksPath', 'tools/hooks');
  git('config', 'include.path', '../shared.config');
  expect(await unguarded(paths)).toEqual(['scripts/check', 'app/hooks/pre-push']);
  link('../../scripts/check', 'tools/hooks/pre-commit');
  expect(await unguarded(paths)).toEqual(['app/hooks/pre-push']);

  git('config', 'core.hooksPath', 'app/.husky/_');
  const below = await open({ ...ASKING, workspace: join(workspace, 'app') });
  expect(await unguarded(['.husky/pre-commit', 'a'], below)).toEqual(['a']);
});

test.each(['read_file', 'edit_file'])('an approval of %s holds for its file, though the link changes', async (tool) => {
  const { judge, team, link, workspace, onDisk } = await setUpJudge({ plain: 'private notes', '.env': 'private key' });
  link('plain', 'link');
  const { approval } = await judge(tool, { path: 'link', ...ARGUMENTS });
  rmSync(join(workspace, 'link'));
  link('.env', 'link');
  await team.decide({ approval: approval.approval, allow: true });
  await team.event('approval.requested', { target: '.env' });
  expect(team.all('tool.started')).toEqual([]);
  expect([onDisk('plain'), onDisk('.env')]).toEqual(['private notes', 'private key']);
});

// No model can aim at the moment between the judgement and the disk, so this calls what the file tools end in.
test('a folder that becomes a link after the judgement leads nowhere', async () => {
  const src = join(tempFolder(), 'src');
  const outside = tempFolder({ a: 'private', 'deep/b': '' });
  symlinkSync(outside, src);
  expect(() => readBytes(join(src, 'a'), 'src/a', 100)).toThrow('link');
  for (const path of ['a', 'new', 'deep/new', 'deep/more/new'])
    expect(await failure(writeBytes(join(src, path), Buffer.from('x'), () => {}))).toContain('link');
  expect(readdirSync(outside, { recursive: true }).sort()).toEqual(['a', 'deep', 'deep/b']);
});

test('the diff is the change that the call makes', async () => {
  const before = numbered(20);
  const bench = await setUpJudge({ a: before });
  const { approval, allow } = await bench.judge('edit_file', { path: 'a', old_text: '  10\n', new_text: '  ten\n' });
  expect(approval.diff).toMatch(/^--- a\/a\n\+\+\+ b\/a\n@@ -7,7 \+7,7 @@\n/);
  await allow();
  expect(applyPatch(before, approval.diff)).toBe(bench.onDisk('a'));
  const created = await actionOf(bench, 'write_file', { path: 'b', content: 'x\n' });
  expect(created.diff).toMatch(/^--- \/dev\/null\n.*\n@@.*\n\+x\n$/);
  const unmatched = await actionOf(bench, 'edit_file', { path: 'a', old_text: 'no\n', new_text: 'yes\n' });
  expect(unmatched.diff).toContain('-no\n+yes');
});

test('a diff is bounded, and shows no secret and no more of a credential file than it must', async () => {
  const bench = await setUpJudge({ a: `${SECRET}\n${numbered(50_000)}`, '.env': 'A=private\nB=1\n' });
  const { diff } = await actionOf(bench, 'write_file', { path: 'a', content: 'y\n'.repeat(50_000) });
  expect(diff).toMatch(/\n-\[redacted secret\]\n[\s\S]*too long to show whole\.\]$/);
  expect(diff.split('\n')).toHaveLength(2001);
  expect((await actionOf(bench, 'edit_file', { path: '.env', old_text: 'B=1', new_text: 'B=2' })).diff).toMatch(
    /@@\n-B=1\n\+B=2\n$/,
  );
});

test("a command reads an attachment where the workspace holds the data folder, and none of that folder's other files", async (context) => {
  needs(context, 'bwrap');
  const { call, dataFolder, team } = await setUp({}, { dataIn: '.muster', settings: { permissions: 'workspace' } });
  writeFiles(join(dataFolder, 'attachments'), { [`${team.conversation}/a`]: 'attached', 'other/b': 'private' });
  expect(await call('run_command', { command: 'find .muster -type f -exec cat {} +' })).toBe(
    'attached\n[Exit code 0.]',
  );
});

test("an isolated member is kept to its checkout, and can still read the user's attachments", async () => {
  const { hire, open, workspace, dataFolder, team } = await setUp({ a: 'own' });
  const attachments = join(dataFolder, 'attachments', team.conversation);
  writeFiles(attachments, { a: 'attached' });
  const { call } = await hire({ isolated: true });
  expect(await call('search_files', { pattern: '.' })).toBe('a:1:own');
  expect(await call('read_file', { path: join(attachments, 'a') })).toBe('attached');
  writeFiles(workspace, { a: 'changed since' });
  expect(await call('read_file', { path: join(workspace, 'a') })).toBe('own');
  const inData = await open({ workspace: dataFolder });
  expect(await failure(inData.call('read_file', { path: 'settings.json' }))).toContain('data folder');
});

test('a checkout that lies below a .muster folder is not protected as a whole', async () => {
  const env = { XDG_STATE_HOME: join(tempFolder(), '.muster') };
  const { open, unguarded } = await setUpJudge({ a: '' }, { env });
  const member = await (await open({ permissions: 'ask' })).hire({ isolated: true });
  expect(await unguarded(['a', '.git/config'], member)).toEqual(['a']);
});
