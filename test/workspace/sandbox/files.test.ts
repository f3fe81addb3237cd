import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { API_KEY, TOKEN } from '../../support/muster.ts';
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

test.for(['.env', 'shared.gitconfig'])(
  '%s is protected again when the user saves it, and the command goes on',
  async (name, context) => {
    const { run, workspace } = await startSandbox(context);
    commitAll(workspace);
    writeFiles(workspace, { '.env': 'private', 'shared.gitconfig': '' });
    git(workspace, 'config', 'include.path', '../shared.gitconfig');
    const crossings = attempts('cat .env', 'echo >> shared.gitconfig');
    const running = run(
      `touch up; until [ -e saved ] && grep -q /${name} /proc/self/mounts; do sleep 0.02; done; ${crossings}`,
    );
    await expect.poll(() => existsSync(join(workspace, 'up'))).toBe(true);
    const save = () => {
      writeFiles(workspace, { draft: read(workspace, name) });
      renameSync(join(workspace, 'draft'), join(workspace, name));
    };
    save();
    writeFiles(workspace, { saved: '' });
    expect(await running).toBe(NONE);
    // By now the next command's sandbox has been made.
    await sleep(200);
    save();
    expect(await run(crossings)).toBe(NONE);
  },
);
