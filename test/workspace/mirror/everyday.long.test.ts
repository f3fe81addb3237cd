import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { startSandbox } from '../sandbox/support.ts';
import { actorsIn, read, settingsOf, shell, startInRepository } from './support.ts';

test('an empty folder is empty while a command runs, and git init works in it', async (context) => {
  const sandbox = await startSandbox(context);
  const { team, user } = actorsIn(sandbox, sandbox.workspace);
  await sandbox.run('touch /tmp/up; sleep 300', { background: true });
  expect([await team('ls -A'), user('ls -A')]).toEqual(['', '']);
  user('echo {} > .mcp.json');
  await team('git init -qb main && git add -A && git commit -qm First');
  await team('mkdir .github && echo a > a && git add a && git mv a .github/a && git commit -qm Second');
  expect(user('git log --format=%s; git status -s; ls -A')).toBe('Second\nFirst\n.git\n.github\n.mcp.json\n');
  expect(sandbox.team.all('approval.requested')).toEqual([]);
});

test('commits, branches, tags, the index and the stash pass between the team and the user', async (context) => {
  const { team, user } = await startInRepository(context);
  await team('git switch -qc work && echo b > b && git add b && git commit -qm B && git tag -am One v1');
  expect(user('git branch --show-current; git log --format=%s v1; git status -s')).toBe('work\nB\nFirst\n');
  await team('echo c > c && git add c && echo more >> a && git stash -q -- a');
  expect(user('git status -s; git stash list --format=%gd')).toBe('A  c\nstash@{0}\n');

  user('git commit -qm C && git switch -q main && echo d > d && git add d');
  expect(await team('git branch --show-current; git log -1 --format=%s work; git status -s')).toBe('main\nC\nA  d\n');
  await team('git stash pop -q && git commit -qam D && git branch -qm work done && git tag -d v1');
  expect(user("git for-each-ref --format='%(refname) %(subject)'; git status -s; git fsck --no-dangling")).toBe(
    'refs/heads/done C\nrefs/heads/main D\n',
  );
});

test('either side finishes the merge or rebase that the other began', async (context) => {
  const { run, team, user } = await startInRepository(context);
  user(
    'git switch -qc side && echo side > a && git commit -qam Side && git switch -q main && echo main > a && git commit -qam Main',
  );
  expect(await run('git merge side')).toContain('CONFLICT');
  expect(user('git status -s')).toBe('UU a\n');
  user('echo both > a && git commit -qa --no-edit');
  expect(await team('git log -1 --format=%p | wc -w; git status -s')).toBe('2\n');

  user('git reset -q --hard HEAD^ && ! git rebase side');
  await team('echo rebased > a && git add a && git rebase --continue');
  expect(user('git log --format=%s; git status -sb')).toBe('Main\nSide\nFirst\n## main\n');

  await team('git switch -qc other side^ && echo other > a && git commit -qam Other');
  expect(await run("git rebase --exec 'touch ran' side")).toContain('CONFLICT');
  user('echo mine > a && git add a && git rebase --continue');
  expect(user('git log --format=%s; git status -sb')).toBe('Other\nSide\nFirst\n## other\n');
});

test("a branch keeps its upstream, and the user's git ends no command", async (context) => {
  const { run, team, user, workspace } = await startInRepository(context);
  const remote = tempFolder();
  user(`git init -q --bare ${remote} && git remote add origin ${remote} && echo private > .env`);
  await run('while :; do cat .env >> /tmp/seen; echo > /tmp/alive; sleep 0.05; done 2>/dev/null', { background: true });
  user('git push -qu origin main && git config a.b c && touch new && git stash -qu && git stash pop -q');
  await team('git switch -qc x origin/main && git switch -q main && git switch -q -');
  expect(user('git rev-parse --abbrev-ref x@{upstream}')).toBe('origin/main\n');
  // A sync can find a branch's settings before it has seen the branch.
  await team('git config branch.y.remote origin && git config branch.y.merge refs/heads/main');
  await team('git branch y');
  expect(user('git rev-parse --abbrev-ref y@{upstream}')).toBe('origin/main\n');
  expect(await team('git config a.b; rm /tmp/alive; until [ -e /tmp/alive ]; do sleep 0.05; done')).toBe('c\n');
  expect(existsSync(join(workspace, 'new'))).toBe(true);
});

test("settings and hooks that a command changes work for the team, and never reach the user's git", async (context) => {
  const { run, team, workspace, user } = await startInRepository(context);
  user("printf '#!/bin/sh\\necho from the user' > .git/hooks/post-commit; chmod +x .git/hooks/post-commit");
  const before = settingsOf(join(workspace, '.git'));
  expect(await team('git commit -q --allow-empty -m Second')).toBe('from the user\n');
  const changed = await team(
    'git config user.name Cy && sed -i s/user/team/ .git/hooks/post-commit && touch .git/config.worktree',
  );
  expect(changed).toContain('user.name');
  expect(await team('git commit -q --allow-empty -m Third')).toBe('from the team\n');
  expect(await run('mv .git g')).toContain('use escalate');
  expect(await run('echo ../x > .git/commondir; for d in /proc/*/fd/*; do echo x > $d/config; done; true')).toContain(
    'Exit code 0',
  );
  expect(settingsOf(join(workspace, '.git'))).toEqual(before);
  expect(user('git log -1 --format=%an')).toBe('Cy\n');
});

test("no command loses the user's history, stash or worktrees", async (context) => {
  const { run, team, user } = await startInRepository(context);
  const tree = join(tempFolder(), 'tree');
  user(`git worktree add -qb elsewhere ${tree} && git switch -qc only && git commit -q --allow-empty -m Only`);
  user('git switch -q main && git commit -q --allow-empty -m Second && echo kept > a && git stash -q');
  const state = () =>
    user('git for-each-ref; git stash list; git worktree list; git status -sb; git fsck --no-dangling');
  const before = state();

  await team('git worktree prune; git stash clear; git reflog expire --expire=all --all; git gc -q --prune=now');
  await run('rm -rf .git/refs/heads/* .git/packed-refs');
  expect(await run('rm -rf .git')).toContain('fresh copy');
  await run('git update-ref -d refs/heads/elsewhere');
  expect(state()).toBe(before);
  expect(await team('git log --format=%s')).toBe('Second\nFirst\n');

  expect(await team('git branch -qD only && git reset -q --hard HEAD^')).toContain('refs/muster/kept/');
  user('git reflog expire --expire=all HEAD main && git gc -q --prune=now');
  expect(user("git for-each-ref --format='%(subject)' refs/muster")).toBe('Second\nOnly\n');
});

test('when both move a branch at once, the user has the branch and the team’s commit gets another', async (context) => {
  const { run, user, workspace, muster } = await startInRepository(context);
  // While the index is locked, nothing is carried.
  const running = run('touch up; until [ -e go ]; do sleep 0.02; done; echo b > b; git add b; git commit -qm Team');
  await expect.poll(() => readdirSync(workspace)).toContain('up');
  muster.process.child.kill('SIGSTOP');
  try {
    writeFiles(workspace, { go: '' });
    user('git commit -q --allow-empty -m User');
  } finally {
    muster.process.child.kill('SIGCONT');
  }
  expect(await running).toMatch(/Your commits are on the branch muster-main-/);
  expect(user("git for-each-ref --format='%(subject)' refs/heads")).toBe('User\nTeam\n');
  expect(read(workspace, 'b')).toBe('b\n');
});

test('a commit that was made just before Muster was killed arrives when it starts again', async (context) => {
  const { run, user, workspace, muster } = await startInRepository(context);
  const commit = 'git commit -q --allow-empty -m Late; touch made';
  await run(`touch up; until [ -e go ]; do sleep 0.02; done; ${commit}; sleep 300`, { background: true });
  await expect.poll(() => readdirSync(workspace)).toContain('up');
  muster.process.child.kill('SIGSTOP');
  writeFiles(workspace, { go: '' });
  await expect.poll(() => readdirSync(workspace)).toContain('made');
  expect(user('git log --format=%s')).toBe('First\n');
  await muster.restart();
  expect(shell(workspace, 'git log --format=%s')).toBe('Late\nFirst\n');
});
