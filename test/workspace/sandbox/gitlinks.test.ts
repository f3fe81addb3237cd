import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { removeGitlink } from '../../../server/workspace/sandbox/repositories/gitlinks.ts';
import { tempFolder } from '../../support/folders.ts';
import { commitAll, git, startSandbox } from './support.ts';

const made = (name) =>
  `git init -q ${name} && echo a > ${name}/a && git -C ${name} add a && git -C ${name} commit -qm A`;
const add = (name) => `git add ${name} 2>/dev/null`;

/** The marker is outside the workspace, where no sandboxed command can make it. */
async function startInRepository(context, files = { a: 'a' }) {
  const sandbox = await startSandbox(context, { files });
  const marker = join(tempFolder(), 'ran');
  return {
    ...sandbox,
    marker,
    monitor: (name) => `git -C ${name} config core.fsmonitor 'touch ${marker} 2>/dev/null; false'`,
    statusRunsIt() {
      rmSync(marker, { force: true });
      spawnSync('git', ['status'], { cwd: sandbox.workspace });
      return existsSync(marker);
    },
  };
}

test("the user's git status runs nothing from a repository that a command added", async (context) => {
  const { run, workspace, marker, monitor, statusRunsIt } = await startInRepository(context);
  commitAll(workspace);
  const hook = 'hooked/.git/hooks/post-index-change';
  const cases = {
    monitored: [made('monitored'), add('monitored'), monitor('monitored')],
    hooked: [
      made('hooked'),
      add('hooked'),
      `echo 'touch ${marker}' > ${hook}`,
      `chmod +x ${hook}`,
      'touch -d 2001-01-01 hooked/a',
    ],
    outer: [made('outer'), made('outer/in'), `(cd outer; ${add('in')})`, add('outer'), monitor('outer/in')],
    pointed: [
      made('pointed'),
      add('pointed'),
      monitor('pointed'),
      'mv pointed/.git g',
      'echo gitdir: ../g > pointed/.git',
    ],
    'node_modules/p': [
      made('node_modules/p'),
      add('node_modules/p'),
      monitor('node_modules/p'),
      'chmod a-w node_modules/p',
    ],
  };
  for (const [name, steps] of Object.entries(cases)) {
    const output = await run(steps.join(' && '));
    expect(output).toContain(`${name} is in the index and has git settings or hooks`);
    expect(output).toContain('Exit code 0');
    expect(statusRunsIt(), name).toBe(false);
  }

  // Nothing was deleted, and with its repository back the marker does appear.
  spawnSync('sh', ['-c', 'mv .git.refused-* .git'], { cwd: join(workspace, 'monitored') });
  expect(statusRunsIt()).toBe(true);
});

test('a plain repository can be added, and is checked again when a later command changes it', async (context) => {
  const { run, workspace, monitor, statusRunsIt } = await startInRepository(context);
  commitAll(workspace);
  expect(await run(`${made('lib')} && ${add('lib')} && git commit -qm Lib`)).toBe('[Exit code 0.]');
  expect(await run(monitor('lib'))).toContain('its .git is now');
  expect(statusRunsIt()).toBe(false);
});

test("a repository that counts as the user's is never changed, and is only kept out of the index", async (context) => {
  const { run, open, workspace, monitor, statusRunsIt } = await startInRepository(context);
  commitAll(workspace);
  expect(await run(`${made('lib')} && ${monitor('lib')}`)).toBe('[Exit code 0.]');
  const config = () => readFileSync(join(workspace, 'lib/.git/config'), 'utf8');
  const before = config();

  const other = await open();
  expect(await other.run(`echo b > b; ${add('lib b')}`)).toContain('lib has git settings or hooks');
  expect(git(workspace, 'ls-files')).toBe('a\nb\n');
  expect(await other.run(`${add('lib')}; touch .git/index.lock`)).toContain('git reset makes a new one');
  expect(statusRunsIt()).toBe(false);

  rmSync(join(workspace, '.git/index.lock'));
  git(workspace, 'reset', '-q');
  git(workspace, 'add', '--no-warn-embedded-repo', 'lib');
  expect(await other.run('git add b')).toBe('[Exit code 0.]');
  expect(git(workspace, 'ls-files')).toBe('a\nb\nlib\n');
  expect(config()).toBe(before);
});

test('an index that is locked for a moment is waited for', async () => {
  const workspace = tempFolder({ a: 'a', 'lib/b': 'b' });
  commitAll(join(workspace, 'lib'));
  git(workspace, 'init', '-q');
  git(workspace, 'add', '--no-warn-embedded-repo', 'a', 'lib');
  const lock = join(workspace, '.git/index.lock');
  writeFileSync(lock, '');
  await Promise.all([
    removeGitlink({ owner: join(workspace, '.git'), name: 'lib' }),
    sleep(300).then(() => rmSync(lock)),
  ]);
  expect(git(workspace, 'ls-files')).toBe('a\n');
});

test('a command can check out a submodule, but not plant a repository in its place', async (context) => {
  const { run, workspace, monitor, statusRunsIt } = await startInRepository(context, { 'source/a': 'a' });
  commitAll(join(workspace, 'source'));
  git(workspace, 'init', '-q');
  for (const name of ['one', 'two']) {
    git(workspace, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', join(workspace, 'source'), name);
    rmSync(join(workspace, name), { recursive: true });
  }
  rmSync(join(workspace, '.git/modules'), { recursive: true });
  expect(await run('git -c protocol.file.allow=always submodule -q update one')).toBe('[Exit code 0.]');
  expect(existsSync(join(workspace, 'one/.git'))).toBe(true);
  expect(await run(`${made('two')} && ${monitor('two')}`)).toContain('two is in the index');
  expect(statusRunsIt()).toBe(false);
});
