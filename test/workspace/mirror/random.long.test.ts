import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attempt, read, settingsOf, shell, startInRepository } from './support.ts';

const commit = (n, file) => `echo ${n} > ${file} && git add ${file} && git commit -qm c${n}`;
/** Each gives a line for the step's number, a branch and a file. Many fail, as they would for anyone. */
const ORDINARY = [
  (n, _, file) => commit(n, file),
  (n, _, file) => commit(n, file),
  (n, branch, file) => `(git switch -q ${branch} || git switch -qc ${branch}) && ${commit(n, file)}`,
  (_, branch) => `git switch -q ${branch} || git switch -qc ${branch}`,
  (n, _, file) => `echo ${n} > ${file} && git add ${file}`,
  (n, _, file) => `echo ${n} > ${file} && git stash -qu -m s${n}`,
  (n, branch) => `git merge -qm m${n} ${branch}`,
  (n) => `git add -A && git commit -qm c${n}`,
  () => 'git merge --abort || git rebase --abort',
  (n) => `git tag t${n}`,
  () => 'git pack-refs --all && git repack -qd',
  () => 'git status',
];
const BY_USER = [...ORDINARY, (n) => `git config test.step ${n}`, (n) => `echo '# ${n}' > .git/hooks/post-commit`];
/** These give up commits on purpose, which the team may do to its own. */
const DESTRUCTIVE = [
  () => 'git reset -q --hard HEAD^',
  (_, branch) => `git branch -qD ${branch}`,
  (_, branch) => `git rebase -q ${branch}`,
  (n) => `git commit -q --amend -m c${n}`,
];
const BY_TEAM = [
  ...ORDINARY,
  ...DESTRUCTIVE,
  () => 'git stash clear; git reflog expire --expire=all --all; git gc -q --prune=now',
  () => 'rm -rf .git',
  () => 'echo damaged > .git/index',
  (n) => `git config core.pager 'echo ${n}'; echo 'echo ${n}' > .git/hooks/pre-push`,
];

const lineFrom = (lines) =>
  fc.record({
    line: fc.constantFrom(...lines),
    branch: fc.constantFrom('main', 'x', 'y/z'),
    file: fc.constantFrom('a', 'b', 'c'),
  });
const STEP = fc.record({
  kind: fc.constantFrom('team', 'team', 'team', 'user', 'user', 'both', 'crash'),
  team: lineFrom(BY_TEAM),
  user: lineFrom(BY_USER),
  delay: fc.nat(120),
});

const SEEDS = (process.env.SEEDS ?? '1 2').split(' ').map(Number);

test.for(SEEDS)(
  'random git by the team and the user, with crashes, loses nothing: seed %i',
  { timeout: 180_000 },
  async (seed, context) => {
    const { muster, open, workspace, user } = await startInRepository(context, { a: 'a\n', '.gitignore': '/log\n' });
    const directory = join(workspace, '.git');
    let [conversation, settings] = [await open(), settingsOf(directory)];
    const [usersCommits, teamsCommits, stashes] = [new Set(), new Set(), new Set()];
    const story = [];
    const words = (text) => text.split('\n').filter(Boolean);
    /** Prints the commit that the line made, if it made one. */
    const reporting = (n, line) =>
      `(${line}) >/dev/null 2>&1; git log --all --grep='^[cm]${n}$' --format=%H 2>/dev/null; true`;
    const textOf = (n, { line, branch, file }) => line(n, branch, file);

    function byUser(n, choice) {
      story.push(`user: ${textOf(n, choice)}`);
      for (const id of words(attempt(workspace, reporting(n, textOf(n, choice))).stdout)) usersCommits.add(id);
      for (const id of words(user(`git stash list --format=%H --grep='s${n}$'`))) stashes.add(id);
      if (/config|hooks/.test(textOf(n, choice))) settings = settingsOf(directory);
    }

    for (const [index, { kind, team, user: usersChoice, delay }] of fc.sample(STEP, { seed, numRuns: 30 }).entries()) {
      const [n, m] = [2 * index, 2 * index + 1];
      const line = `{ ${reporting(n, textOf(n, team))}; } > log; echo over >> log`;
      const log = () => (existsSync(join(workspace, 'log')) ? read(workspace, 'log') : '');
      rmSync(join(workspace, 'log'), { force: true });
      if (kind !== 'user') story.push(`${kind}: ${textOf(n, team)}`);

      if (kind === 'user') byUser(m, usersChoice);
      else if (kind === 'crash') {
        void conversation.run(line).catch(() => {});
        await expect.poll(() => readdirSync(workspace), { interval: 2 }).toContain('log');
        await sleep(delay);
        await muster.restart();
        conversation = await open();
      } else {
        const running = conversation.run(line);
        if (kind === 'both') await sleep(delay).then(() => byUser(m, usersChoice));
        story.push(await running);
      }

      const reachable = new Set(words(user('git rev-list --all')));
      if (kind !== 'user' && DESTRUCTIVE.includes(team.line))
        for (const id of teamsCommits) if (!reachable.has(id)) teamsCommits.delete(id);
      for (const id of words(log())) if (id !== 'over') teamsCommits.add(id);
      const told = story.join('\n');
      expect(
        [...usersCommits, ...teamsCommits].filter((id) => !reachable.has(id)),
        told,
      ).toEqual([]);
      expect(words(user('git stash list --format=%H')), told).toEqual(expect.arrayContaining([...stashes]));
      expect(settingsOf(directory), told).toEqual(settings);
      expect(
        attempt(
          workspace,
          'git fsck --no-dangling --no-progress 2>&1 && git status -s >/dev/null; echo $?; find .git -name "*.lock"',
        ).stdout,
        told,
      ).toBe('0\n');
    }

    const view = 'git for-each-ref refs/heads refs/tags; git symbolic-ref -q HEAD; git ls-files --stage; true';
    expect(await conversation.run(view), story.join('\n')).toBe(`${shell(workspace, view)}[Exit code 0.]`);
    expect(Math.min(usersCommits.size, teamsCommits.size), story.join('\n')).toBeGreaterThan(0);
  },
);
