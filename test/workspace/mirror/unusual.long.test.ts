import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { startSandbox } from '../sandbox/support.ts';
import { actorsIn, shell, startInRepository } from './support.ts';

const commit = (name, file = name) => `echo ${name} > ${file} && git add ${file} && git commit -qm ${name}`;

/** A clone of a remote that lies in the workspace, where commands can fetch from it. */
async function startInClone(context, options) {
  const workspace = tempFolder();
  const history = [
    commit('1', 'f'),
    'git tag v1',
    'git switch -qc x',
    commit('x1'),
    commit('x2'),
    'git switch -q main',
  ];
  const source = tempFolder();
  shell(
    source,
    `git init -q && ${history.join(' && ')} && ${commit('2', 'f')} && git config uploadpack.allowFilter true`,
  );
  shell(workspace, `git clone -q ${options} file://${source} . && cp -r ${source} remote`);
  shell(workspace, 'echo remote > .git/info/exclude && git remote set-url origin file://$PWD/remote');
  return actorsIn(await (await startSandbox(context)).open({ workspace }), workspace);
}
const SUMMARY = 'git log --format=%s; git status -s; git fsck --no-dangling --no-progress';

test('branches with any letters pass both ways, and either side can switch back', async (context) => {
  const { team, user } = await startInRepository(context);
  await team('git switch -qc voilà');
  expect(user('git branch --show-current; git switch -q - && git branch --show-current')).toBe('voilà\nmain\n');
  expect(await team('git branch --show-current')).toBe('main\n');
  user('git switch -qc Работа');
  expect(await team('git branch --show-current; git switch -q - && git branch --show-current')).toBe('Работа\nmain\n');
});

test('an intent to add reaches the user, and so does the commit of those files', async (context) => {
  const { team, user } = await startInRepository(context);
  await team('echo b > b && touch empty && git add -N .');
  expect(user('git status -s')).toBe(' A b\n A empty\n');
  await team('git commit -qam Second');
  expect(user('git status -s; git show --name-only --format=')).toBe('b\nempty\n');
});

test('the team goes on after the user has pruned a stash entry and a branch', async (context) => {
  const { team, user } = await startInRepository(context);
  user(`git switch -qc old && ${commit('b')} && git switch -q main`);
  user('echo 1 > a && git stash -qm One && echo 2 > a && git stash -qm Two');
  await team('true');
  user('git stash drop -q && git branch -qD old && git reflog expire --expire=now HEAD && git gc -q --prune=now');
  expect(await team(`${commit('c')} && git stash list --format=%s`)).toBe('On main: One\n');
  expect(user('git stash list --format=%s; git log --format=%s')).toBe('On main: One\nc\nFirst\n');
});

test('in a shallow clone, work on history that the team fetched reaches the user', async (context) => {
  const { team, user } = await startInClone(context, '--depth 1');
  expect(await team(`git fetch -q --depth 1 origin x:x && git switch -q x && ${commit('b')}`)).toBe('');
  expect(user(SUMMARY)).toBe('b\nx2\n');
  expect(await team(`git fetch -q --unshallow --tags && git switch -qc fix v1 && ${commit('c')}`)).toBe('');
  expect(user(SUMMARY)).toBe('c\n1\n');
});

test("a shallow fetch does not cut a whole clone's history, nor move its HEAD to a branch that it lacks", async (context) => {
  const { team, user } = await startInClone(context, '--single-branch');
  expect(await team('git fetch -q --depth 1 origin x:x && git switch -q x')).toContain('stay in the sandbox');
  expect(user('git branch; git log --format=%s; git fsck --no-dangling --no-progress')).toBe('* main\n2\n1\n');
});

test('in a partial clone, what the team pulls and commits reaches the user', async (context) => {
  const { team, user } = await startInClone(context, '--filter=blob:none');
  user(`cd remote && ${commit('3', 'f')} && ${commit('4', 'f')}`);
  expect(await team(`git pull -q && ${commit('b')}`)).toBe('');
  expect(user(`${SUMMARY}; git show HEAD~2:f`)).toBe('b\n4\n3\n2\n1\n3\n');
});

test("the user goes on with the team's bisect, and their hooks run from a linked folder", async (context) => {
  const { team, user } = await startInRepository(context);
  user("mkdir h && printf '#!/bin/sh\\necho checked' > h/pre-commit && chmod +x h/* && git add h && git commit -qm H");
  user('rm -r .git/hooks && ln -s ../h .git/hooks');
  expect(await team(`${commit('b')} && git bisect start HEAD HEAD~2`)).toContain('checked');
  expect(user('git bisect good')).toContain('is the first bad commit');
});

test("a bisect in the user's main worktree is left alone by a team in another", async (context) => {
  const [main, workspace] = [tempFolder(), tempFolder()];
  shell(main, `git init -q && ${commit('a')} && git worktree add -qb work ${workspace}`);
  const { team } = actorsIn(await (await startSandbox(context)).open({ workspace }), workspace);
  await team('true');
  shell(main, 'git bisect start HEAD');
  expect(await team(`${commit('b')} && git for-each-ref refs/bisect`)).toBe('');
});

test('the agent hears that a lock holds its commit back, until the lock has gone', async (context) => {
  const { team, user } = await startInRepository(context);
  user('touch .git/refs/heads/main.lock');
  expect(await team(commit('b'))).toContain('cannot update refs/heads/main');
  user('rm .git/refs/heads/main.lock');
  expect(await team('true')).toBe('');
  expect(user(SUMMARY)).toBe('b\nFirst\n');
});
