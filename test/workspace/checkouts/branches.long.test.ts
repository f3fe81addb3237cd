import { beforeEach, expect, test } from 'vitest';
import { call, hang } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { COMMIT, read, run, sh, startDoing } from '../checkpoints/support.ts';
import { branchIn, held, INIT, isolated, startIsolating } from './support.ts';

beforeEach((context) => void [needs(context, 'git'), needs(context, 'bwrap')]);

test("a member has the project's history, and its commits are on a branch that the result names", async () => {
  const { isolate, workspace, create, jobs } = await startIsolating({ files: { a: 'a\n', b: 'b\n', gone: '' } });
  sh(workspace, `${INIT}; git tag v1; echo more >> a; ${COMMIT}; echo mine >> b; rm gone; echo new > untracked`);
  const status = sh(workspace, 'git status -sb');

  const { outputs, remark } = await isolate({}, [
    run('git status -s; git describe --tags main; git show v1:a; cat b untracked'),
    run('echo feature > c; git add -A; git commit -qm Draft'),
    run('git commit -q --amend -m Feature; git rev-parse HEAD'),
    run('git switch -qc other/idea main; touch d; git add d; git commit -qm Idea; git switch -q -'),
    run('echo stashed >> a; git stash -q'),
  ]);
  expect(outputs[0]).toMatch(/^v1-1-g\w+\na\nb\nmine\nnew\n/);
  const branch = branchIn(remark);
  expect(remark).toContain(
    `Merged into the project: c. Its commits are on the branch ${branch}, at ${outputs[2].slice(0, 10)}.`,
  );
  expect(sh(workspace, `git show --format=%s --name-only ${branch}`)).toBe('Feature\n\nc\n');
  expect(sh(workspace, `git rev-parse ${branch}~2`)).toBe(sh(workspace, 'git rev-parse main'));
  expect(sh(workspace, `git show -s --format=%s ${branch}-other-idea; git show ${branch}-stash:a`)).toBe(
    'Idea\na\nmore\nstashed\n',
  );
  expect(sh(workspace, 'git fsck --no-dangling 2>&1; rm c; git status -sb')).toBe(status);

  const reviewer = await create({ permissions: 'readonly' });
  jobs.review = run(`git show ${outputs[2].slice(0, 10)}`);
  await reviewer.say('Please review');
  expect(reviewer.all('tool.finished')[0].output).toContain('+feature');

  const idle = await isolate({}, [run('git switch -q main')]);
  expect(idle.remark).toBe('There was nothing to merge.');
  expect(sh(workspace, 'git status -sb')).toBe(status);
});

test("a member that starts again from another branch takes none of the user's work away", async () => {
  const { isolate, workspace } = await startIsolating({ files: { a: '1\n2\n3\n', b: 'b\n' } });
  sh(workspace, `${INIT}; git switch -qc mine; echo c > c; ${COMMIT}; echo 4 >> a; echo mine > b; echo new > new`);
  const { remark, team } = await isolate({}, [
    run('git switch -qc fix main; sed -i s/1/one/ a; echo theirs > b'),
    'Done.',
    run('echo both > b'),
  ]);
  expect(team.all('result.returned').map(({ reason }) => reason)).toEqual([expect.stringContaining('b: the project')]);
  expect(remark).toBe('Merged into the project: a, b.');
  expect(['a', 'b', 'c', 'new'].map((name) => read(workspace, name)).join('')).toBe('one\n2\n3\n4\nboth\nc\nnew\n');
});

test("the user's changes to a tracked key file, and those hidden from git, reach no branch", async () => {
  const { isolate, workspace } = await startIsolating({ files: { '.env': 'PIN=\n', local: 'pin:\n' } });
  sh(workspace, `${INIT}; echo PIN=4711 > .env; echo pin: 4711 > local; git update-index --assume-unchanged local`);
  const { outputs, remark } = await isolate({}, [run('cat .env; touch a; git add -A; git commit -qm All; git log -p')]);
  expect(outputs[0]).not.toContain('4711');
  expect(remark).toContain('Merged into the project: a.');
  expect(sh(workspace, `git diff --name-only main ${branchIn(remark)}`)).toBe('a\n');
});

test("the project's hooks run for a member's commits, from a folder that git ignores too", async () => {
  const files = { '.husky/.gitignore': '_\n', '.husky/_/pre-commit': '#!/bin/sh\necho Refused by the hook; exit 1\n' };
  const { isolate, workspace } = await startIsolating({ files });
  sh(workspace, `${INIT}; chmod +x .husky/_/pre-commit; git config core.hooksPath .husky/_`);
  const { outputs, remark } = await isolate({}, [run('git commit --allow-empty -m Empty')]);
  expect([outputs[0], remark]).toEqual(['Refused by the hook\n[Exit code 1.]', 'There was nothing to merge.']);
});

test("a dismissed member's commits are in the project, and a branch that the user has taken is not moved", async () => {
  const taken = held('');
  const commit = (name) => run(`git commit -q --allow-empty -m ${name}`);
  const { team, workspace } = await startDoing(
    { it: isolated },
    {
      permissions: 'workspace',
      files: { a: '' },
      script: { Worker_1: [commit('One'), () => [taken.reply(), commit('Two')], hang('Never')] },
    },
  );
  sh(workspace, INIT);
  await team.begin('Please it');
  await taken.asked;
  sh(workspace, 'git switch -q $(git branch --list "muster-*")');
  taken.release();
  await team.streams('Never');
  await team.stop({ agent: 'Worker_1', dismiss: true });
  await team.request('delete');
  expect(sh(workspace, 'git branch --format="%(HEAD)%(subject)"')).toBe(' Commit\n*One\n Two\n');
});

test("the user's untracked files can be used and found, but reach no branch", async () => {
  const { isolate, workspace } = await startIsolating({ files: { a: 'a\n', 'lib/b': 'b\n' } });
  sh(workspace, `(cd lib; ${INIT}); ${INIT}; mkdir notes dump; touch dump/{1..1001}`);
  sh(workspace, 'for name in .npmrc notes/plan lib/.npmrc; do echo token=4711 > $name; done');
  const { outputs, remark } = await isolate({}, [
    run('git status -s; cat .npmrc'),
    call('search_files', { pattern: 'token=' }),
    run(
      'echo more >> notes/plan; touch notes/new lib/new; for at in lib notes; do git -C $at add -A; git -C $at commit -qm All; done',
    ),
    run('touch stashed; git stash -qu'),
  ]);
  expect(outputs[0]).toBe('token=4711\n[Exit code 0.]');
  expect(outputs[1]).toContain('notes/plan');
  expect(remark).toContain('Merged into the project: notes/plan, lib/new, notes/new.');
  expect(sh(workspace, `git diff --name-only main ${branchIn(remark)}`)).toBe('lib\nnotes/new\n');
  for (const folder of ['.', 'lib'])
    expect(sh(workspace, `git -C ${folder} cat-file --batch-all-objects --batch`)).not.toContain('token=');
});
