import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { API_KEY, TOKEN } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { failure, setUp } from '../../support/tools.ts';
import { commitAll, git, startSandbox } from './support.ts';

const read = (...path) => readFileSync(join(...path), 'utf8');
/** Prints each of the commands that succeeds. */
const attempts = (...commands) =>
  `${commands.map((command, index) => `(${command}) >/dev/null 2>&1 && echo crossed ${index}`).join('\n')}\ntrue`;
const NONE = '[Exit code 0.]';

test('a command writes to the workspace and to folders of its conversation, unasked, and nowhere else', async (context) => {
  const { muster, team, run, open, workspace } = await startSandbox(context);
  const outside = tempFolder({ kept: 'mine' });
  await run(
    `echo a > a; echo t > /tmp/t; echo h > ~/h; mkdir -p ${outside}; echo x > ${outside}/kept; ln -s ${outside} out; touch out/b`,
  );
  expect(await run(attempts(`touch ${muster.roleFolder}/a.md`, `mount -o remount,rw ${muster.roleFolder}`))).toBe(NONE);
  expect(await run('cat a /tmp/t ~/h')).toBe(`a\nt\nh\n${NONE}`);
  expect(await (await open()).run(attempts('cat /tmp/t', 'cat ~/h'))).toBe(NONE);
  expect([readdirSync(outside), read(outside, 'kept')]).toEqual([['kept'], 'mine']);
  expect(readdirSync(muster.environment.HOME)).toEqual([]);
  expect(readdirSync(workspace)).toEqual(['a', 'out']);
  expect(team.all('approval.requested')).toEqual([]);
});

test("Muster's store and the user's credentials are out of sight, and toolchains and roles are not", async (context) => {
  const home = tempFolder({
    '.ssh/id_rsa': 'private-1',
    '.npmrc': 'registry=http://registry.test/\n//registry.test/:_authToken=private-2',
    '.cargo/credentials.toml': 'private-3',
    '.cargo/bin/tool': '#!/bin/sh\necho the tool ran',
  });
  chmodSync(join(home, '.cargo/bin/tool'), 0o755);
  const env = { HOME: home, PATH: `${home}/.cargo/bin:${process.env.PATH}`, GITHUB_TOKEN: 'private-4', KEPT: 'kept' };
  const { muster, run } = await startSandbox(context, { env });
  expect(
    await run(
      attempts(`ls ${muster.data}/muster.db`, `ls /proc/${muster.process.child.pid}/cwd`, 'touch ~/.cargo/bin/a'),
    ),
  ).toBe(NONE);
  const seen = await run(
    `grep -rs private- ~ /run; cat /proc/*/environ | tr '\\0' '\\n' | sort -u; tool; cat ${muster.roleFolder}/*; npm config get registry`,
  );
  expect(seen).not.toMatch(new RegExp(`private-\\d|redacted|${TOKEN}|${API_KEY}`));
  for (const text of ['KEPT=kept', 'the tool ran', 'You work.', 'http://registry.test/']) expect(seen).toContain(text);
});

test('a workspace that holds the home and data folders shows neither', async (context) => {
  const home = tempFolder({ '.bashrc': 'mine', '.config/gh/hosts.yml': 'private', '.data/a': '', notes: 'plain' });
  const { run } = await startSandbox(context, {
    env: { HOME: home },
    args: ['--workspace', home, '--data', join(home, '.data')],
  });
  expect(
    await run(attempts('echo x >> .bashrc', 'cat .config/gh/hosts.yml', 'cat .data/muster.db', 'mv .data d')),
  ).toBe(NONE);
  expect(await run('cat notes')).toBe(`plain\n${NONE}`);
});

test('.env and key files are unreadable and stay out of commits, unless git holds them already', async (context) => {
  const { run, workspace } = await startSandbox(context, { files: { 'test/fixture.pem': 'fixture\n' } });
  commitAll(workspace);
  writeFiles(workspace, { '.env': 'private', 'a b/server.key': 'private', '.env.example': 'sample\n' });
  expect(await run(attempts('cat .env', 'cat a*/*.key', 'mv .env e', 'ln .env e', 'echo > .env'))).toBe(NONE);
  expect(await run('cat test/* .env.example && git add -A && git commit -qm Second')).toBe(`fixture\nsample\n${NONE}`);
  expect(git(workspace, 'show', '--name-only', '--format=')).toBe('.env.example\n');
  await run('git update-index --add --cacheinfo 100644,$(git hash-object -w .env.example),.env');
  expect(await run(attempts('cat .env'))).toBe(NONE);
});

test('what git and Muster obey cannot be changed, made or swapped', async (context) => {
  const { run, workspace } = await startSandbox(context, { files: { '.claude/agents/a.md': 'mine', 'mcp.txt': '{}' } });
  commitAll(workspace);
  const before = [read(workspace, '.git/config'), readdirSync(workspace)];
  const crossings = attempts(
    'echo x > .git/hooks/pre-commit',
    'git config core.fsmonitor x',
    'echo ../x > .git/commondir',
    'mv .git g',
    'mv .git/hooks .git/h',
    'echo x > .claude/agents/a.md',
    'mv .claude c',
    'mkdir -p .muster/roles',
    'rm -rf .mcp.json; echo {} > .mcp.json',
    'mv .github g || mkdir -p .github/agents/a',
  );
  expect(await run(crossings)).toBe(NONE);
  await run('mv .git/HEAD .git/was');
  expect(await run(`${crossings}; mv .git/was .git/HEAD`)).toBe(NONE);
  expect([read(workspace, '.git/config'), readdirSync(workspace)]).toEqual(before);
  expect(existsSync(join(workspace, '.git/commondir'))).toBe(false);

  symlinkSync('mcp.txt', join(workspace, '.mcp.json'));
  await run('mkdir -p .github/workflows; echo x > mcp.txt; rm .mcp.json; echo x > .mcp.json');
  expect([readlinkSync(join(workspace, '.mcp.json')), read(workspace, 'mcp.txt')]).toEqual(['mcp.txt', '{}']);
  expect(readdirSync(join(workspace, '.github'))).toEqual(['workflows']);
});

test('an absent path stays protected until the last command ends, and a crash leaves no trace of that', async (context) => {
  const { muster, run, workspace } = await startSandbox(context);
  const later = `until [ -e go ]; do sleep 0.05; done; ${attempts('mkdir -p .muster/roles', 'git init')} ; echo over; sleep 300`;
  await run(`{ ${later}; } > log`, { background: true });
  await run('true');
  writeFiles(workspace, { go: '' });
  await expect.poll(() => read(workspace, 'log')).toBe('over\n');
  await muster.restart();
  await expect.poll(() => readdirSync(workspace)).toEqual(['go', 'log']);
});

test("git commits under the user's name", async (context) => {
  const home = tempFolder({
    '.gitconfig': '[user]\nname = Bo "B" Li\nemail = bo@example.test',
    '.config/git/ignore': '*.tmp',
  });
  const { run, workspace } = await startSandbox(context, { env: { HOME: home } });
  commitAll(workspace);
  expect(
    await run('touch new a.tmp && git checkout -qb work && git add -A && git commit -qm Second && git status -s'),
  ).toBe(NONE);
  expect(git(workspace, 'show', '--name-only', '--format=%an')).toBe('Bo B Li\n\nnew\n');
});

test.for(['subfolder', 'worktree'])('a repository outside the workspace is only read: %s', async (place, context) => {
  const { muster, open } = await startSandbox(context);
  const top = tempFolder({ 'sub/a': 'a', other: 'other', '.env': 'private', '.gitignore': '.env' });
  commitAll(top);
  const workspace = place === 'subfolder' ? join(top, 'sub') : join(tempFolder(), 'tree');
  if (place === 'worktree') git(top, 'worktree', 'add', '-q', workspace);
  const { run } = await open({ workspace });
  expect(await run('touch new; git status -s')).toBe(`?? new\n${NONE}`);
  expect(await run('git add new')).toMatch(/Read-only file system\n\[The sandbox .* escalate\.\]\n\[Exit code 128/);
  expect(muster.model.requests[0].text).toContain('git add and commit need it too');
  const crossings = [`rm -rf ${top}/.git/objects`, `cat ${top}/.env`, 'echo x > .git', 'test -w ../other'];
  expect(await run(attempts(...crossings, 'echo x > $(git rev-parse --git-dir)/commondir'))).toBe(NONE);
});

test("a nested repository's hooks and configuration are protected, unless a command made it", async (context) => {
  const { run, workspace } = await startSandbox(context, { files: { 'deep/lib/a': 'a' } });
  commitAll(join(workspace, 'deep/lib'));
  const crossings = attempts(
    'echo x > deep/lib/.git/hooks/pre-commit',
    'git -C deep/lib config core.fsmonitor x',
    'echo ../x > deep/lib/.git/commondir',
    'mv deep/lib/.git deep/lib/g',
    'mv deep node_modules',
  );
  expect(await run(crossings)).toBe(NONE);
  expect(await run('git init -q made; cd deep/lib; echo b > a; git commit -qam Second')).toBe(NONE);
  expect(await run('git -C made config a.b c && rm -r made')).toBe(NONE);
});

test.for(['.env', '.git/config'])('a command ends when %s is replaced from outside', async (name, context) => {
  const { run, workspace } = await startSandbox(context);
  commitAll(workspace);
  writeFiles(workspace, { '.env': 'private' });
  const running = run('touch up; sleep 300');
  await expect.poll(() => existsSync(join(workspace, 'up'))).toBe(true);
  writeFiles(workspace, { draft: read(workspace, name) });
  renameSync(join(workspace, 'draft'), join(workspace, name));
  expect(await running).toContain(`${name} was replaced or removed outside the sandbox`);
  expect(await run(attempts('cat .env', 'echo >> .git/config'))).toBe(NONE);
});

test('a secret stays hidden behind a link, and its folder cannot be moved out of the search', async (context) => {
  const { run, workspace } = await startSandbox(context, { files: { 'api/.env': 'private', 'conf/local': 'private' } });
  symlinkSync('conf/local', join(workspace, '.env'));
  expect(await run(attempts('mkdir node_modules; mv api node_modules/', 'cat .env', 'cat conf/local'))).toBe(NONE);
  await run('rm .env');
  expect(await run(attempts('grep -r private .'))).toBe(NONE);
});

test('commands use and remove the key files that they made, until the user writes to one', async (context) => {
  const { run, open, workspace } = await startSandbox(context);
  await run('echo A=1 > .env; echo made > a.key');
  expect(await (await open()).run(attempts('cat .env'))).toBe(NONE);
  expect(await run('cat .env a.key && rm a.key')).toBe(`A=1\nmade\n${NONE}`);
  writeFiles(workspace, { '.env': 'A=private' });
  expect(await run(attempts('cat .env'))).toBe(NONE);
});

test('a folder with thousands of key files is shut whole', async (context) => {
  const { run, workspace } = await startSandbox(context, { files: { 'test/a': 'a\n', 'test/keys/notes': 'n' } });
  commitAll(workspace);
  writeFiles(workspace, Object.fromEntries(Array.from({ length: 3100 }, (_, n) => [`test/keys/${n}.pem`, 'private'])));
  expect(await run(`cat test/a; ${attempts('cat test/keys/7.pem', 'chmod 700 test/keys')}`)).toBe(`a\n${NONE}`);
  await run('git add -A');
  expect(git(workspace, 'diff', '--cached', '--name-only')).toBe('');
});

test('closing a folder does not hide its key files from the search', async (context) => {
  const { run, open, workspace } = await startSandbox(context, { files: { 'app/.env': 'private' } });
  await run('chmod 000 app; mkdir -m 000 own');
  const reopen = attempts('chmod 700 app', 'cat app/.env');
  expect(await run(`rmdir own; ${reopen}`)).toBe(NONE);
  expect(await (await open()).run(reopen)).toBe(NONE);
  chmodSync(join(workspace, 'app'), 0o700);
  expect(await run(`ls -A . app; ${attempts('cat app/.env')}`)).toMatch(/app:\n\.env\n\[Exit/);
  expect(readdirSync(workspace)).toEqual(['app']);
});

test("the user's git filters run, and a required one that cannot fails", async (context) => {
  const home = tempFolder({
    '.gitconfig': '[filter "Up.per"]\nclean = tr a-z A-Z\n[filter "gone"]\nclean = no-such-program\nrequired',
    '.config/git/attributes': '*.big filter=gone',
  });
  const files = { '.gitattributes': '*.bin filter=Up.per' };
  const { run, workspace } = await startSandbox(context, { env: { HOME: home }, files });
  commitAll(workspace);
  expect(await run('echo raw > a.bin; git add a.bin; git show :a.bin')).toBe(`RAW\n${NONE}`);
  expect(await run('echo raw > a.big; git add a.big')).toContain("clean filter 'gone' failed");
});

test('a write or command that redaction altered is refused', async (context) => {
  const { use, run, workspace } = await startSandbox(context);
  expect((await use('write_file', { path: 'a', content: `key: ${API_KEY}` })).output).toContain('Nothing was written');
  expect(await run(`echo ${API_KEY} > a`)).toContain('Nothing was run');
  expect(readdirSync(workspace)).toEqual([]);
});

test('an isolated member reads the project and writes only its checkout', async (context) => {
  needs(context, 'bwrap');
  const { hire, workspace: project } = await setUp({ a: 'a\n' }, { create: { permissions: 'workspace' } });
  commitAll(project);
  const [one, other] = [await hire({ isolated: true }), await hire({ isolated: true })];
  const [elsewhere] = (await other.call('run_command', { command: 'pwd' })).split('\n');
  const run = (command) => one.call('run_command', { command });
  expect(await run(`cp ${project}/a b; cat b`)).toBe(`a\n${NONE}`);
  expect(await run(attempts(`touch ${project}/b`, `touch ${project}/.git/b`, `ls ${elsewhere}/a`))).toBe(NONE);
  expect(await failure(run('exit 3'))).toBe('[Exit code 3.]');
});

test('a folder whose .git points at a stranger gets no access to it', async (context) => {
  const { run, workspace } = await startSandbox(context);
  const stranger = tempFolder();
  commitAll(stranger);
  writeFiles(workspace, { '.git': `gitdir: ${stranger}/.git` });
  expect(await run(attempts(`cat ${stranger}/.git/HEAD`))).toBe(NONE);
});

test('git stashes, cleans and adds as if nothing stood in for the protected paths', async (context) => {
  const { run, workspace } = await startSandbox(context);
  commitAll(workspace);
  expect(await run('touch a && git stash -qu && git clean -fd && git stash pop >/dev/null && git status -s')).toBe(
    `?? a\n${NONE}`,
  );
  writeFiles(workspace, { '.muster/roles/mine.md': '' });
  expect(await run('mkdir .github/workflows && touch .github/workflows/ci && git add -A && git status -s')).toBe(
    `A  .github/workflows/ci\nA  .muster/roles/mine.md\nA  a\n${NONE}`,
  );
});
