import { beforeEach, expect, test } from 'vitest';
import { hang } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { COMMIT, run, sh, startDoing } from '../checkpoints/support.ts';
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
  expect(idle.remark).not.toContain('branch');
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
