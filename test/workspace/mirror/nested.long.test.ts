import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitAll } from '../sandbox/support.ts';
import { OK, settingsOf, startInRepository } from './support.ts';

const made = (name) =>
  `git init -q ${name} && echo a > ${name}/a && git -C ${name} add a && git -C ${name} commit -qm A`;
const add = (name) => `git add ${name} 2>/dev/null`;

test("the user's git status enters no repository that a command added", async (context) => {
  const { team, user, monitor, statusRunsIt } = await startInRepository(context);
  const cases = {
    monitored: [made('monitored'), add('monitored'), monitor('monitored')],
    outer: [made('outer'), made('outer/in'), `(cd outer; ${add('in')})`, add('outer'), monitor('outer/in')],
    pointed: [
      made('pointed'),
      add('pointed'),
      monitor('pointed'),
      'mv pointed/.git g',
      'echo gitdir: ../g > pointed/.git',
    ],
    'node_modules/p': [made('node_modules/p'), add('node_modules/p'), monitor('node_modules/p')],
  };
  for (const [name, steps] of Object.entries(cases)) {
    expect(await team(steps.join(' && '))).toContain(`will not look inside ${name}`);
    expect(statusRunsIt(), name).toBe(false);
  }
  await team('git commit -qm Nested');
  user('echo b > a && git stash -q && git reset -q --hard && git switch -qc other');
  expect(statusRunsIt()).toBe(false);

  user('git update-index --no-assume-unchanged monitored');
  expect(statusRunsIt()).toBe(true);
});

test('nor while the command runs, or after Muster is killed', async (context) => {
  const { run, user, muster, monitor, statusRunsIt } = await startInRepository(context);
  await run(`${made('lib')} && ${monitor('lib')} && ${add('lib')}; sleep 300`, { background: true });
  await expect.poll(() => [statusRunsIt(), user('git ls-files')]).toEqual([false, 'a\nlib\n']);
  expect(statusRunsIt()).toBe(false);
  await muster.restart();
  expect(statusRunsIt()).toBe(false);
});

test('a command can check out a submodule, but not plant a repository in its place', async (context) => {
  const { team, user, workspace, monitor, statusRunsIt } = await startInRepository(context, { 'source/a': 'a' });
  commitAll(join(workspace, 'source'));
  user('for name in one two three; do git submodule -q add file://$PWD/source $name; done; git commit -qm Three');
  user('git submodule -q deinit one two && rm -r .git/modules/one .git/modules/two');
  await team('git -c protocol.file.allow=always submodule -q update --init one');
  expect(user('git -C one log --format=%s; git ls-files -v one')).toBe('First\nH one\n');
  await team(`${made('two')} && ${monitor('two')}`);
  await team(`! rm three/.git 2>/dev/null && ${monitor('three')}`);
  await team(`git submodule status; rm -r three && ${made('three')} && ${monitor('three')}`);
  expect(statusRunsIt()).toBe(false);
});

test("a nested repository is the user's, unless a command made it and the user has not worked in it", async (context) => {
  const { run, team, user, workspace } = await startInRepository(context);
  user(`${made('deep/lib')}`);
  const before = settingsOf(join(workspace, 'deep/lib/.git'));
  await team(
    'cd deep/lib && git config core.fsmonitor x && git config --unset core.fsmonitor && echo b > a && git commit -qam B',
  );
  await run('echo x > deep/lib/.git/hooks/pre-commit; mv deep node_modules; rm -rf deep');
  expect(settingsOf(join(workspace, 'deep/lib/.git'))).toEqual(before);
  expect(user('git -C deep/lib log --format=%s')).toBe('B\nA\n');

  await team(`${made('scratch')} && ${made('adopted')} && touch deep/x && ln deep/x y`);
  user('sleep 0.05; git -C adopted commit -q --allow-empty -m Mine');
  await team('git -C adopted commit -q --allow-empty -m Theirs');
  expect(await run('rm -r scratch')).toBe(OK);
  await run('rm -rf adopted');
  expect(readdirSync(workspace)).not.toContain('scratch');
  expect(user('git -C adopted log --format=%s')).toBe('Theirs\nMine\nA\n');
});
