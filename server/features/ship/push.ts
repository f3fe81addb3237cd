import { join } from 'node:path';
import type { z } from 'zod';
import type { PullRequestRequest } from '../../../shared/api/changes.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { findProgram } from '../../platform/processes/programs.ts';
import { runProgram } from '../../platform/processes/start.ts';
import { isFolder } from '../../workspace/files/paths.ts';
import { repositoryOf } from '../../workspace/git/repository.ts';
import { publishCommit } from './commit.ts';
import { aloneIn, type Job, noteShipped } from './job.ts';
import { failureOf, gitIn, NO_PROMPTS, remoteFor, requireRepository, withoutCredentials } from './repository.ts';

const GH_TIMEOUT_MS = 60_000;

/** It goes from the user's own repository, which has their remotes and learns of the push. */
export async function push(job: Job): Promise<{ remote: string; branch: string }> {
  const { workspace } = job.state;
  const { branch, commit } = await requireRepository(job);
  if (!commit) throw new Refusal('conflict', 'There is no commit to push.');
  if (!branch) throw new Refusal('conflict', `${workspace} is on no branch. Switch to one first.`);
  const remote = await remoteFor(job, branch);
  if (!remote) throw new Refusal('conflict', 'This repository has no remote. Add one with `git remote add`.');

  await aloneIn(job, () => publishCommit(job, commit));
  // Git LFS leaves this to a hook.
  const usesLfs = repositoryOf(workspace)?.folders.some((folder) => isFolder(join(folder, 'lfs/objects')));
  if (usesLfs) await gitIn(job, workspace, ['lfs', 'push', '--', remote, commit]);
  await gitIn(job, workspace, ['push', '--quiet', '--', remote, `${commit}:refs/heads/${branch}`]);
  return { remote, branch };
}

export async function openPullRequest(job: Job, request: z.infer<typeof PullRequestRequest>): Promise<void> {
  const { title, body, base, draft } = request;
  const gh = findProgram('gh');
  if (!gh) throw new Refusal('conflict', "A pull request needs GitHub's `gh`. Install it, and run `gh auth login`.");
  const { remote, branch } = await push(job);
  const address = withoutCredentials(await gitIn(job, job.state.workspace, ['remote', 'get-url', '--', remote]));

  const options = [`--repo=${address}`, `--head=${branch}`, `--title=${title}`, '--body-file=-'];
  if (base) options.push(`--base=${base}`);
  if (draft) options.push('--draft');
  const { exitCode, stdout, stderr } = await runProgram(gh, ['pr', 'create', ...options], {
    env: { ...process.env, ...NO_PROMPTS },
    input: Buffer.from(body),
    timeoutMs: GH_TIMEOUT_MS,
  });
  // It fails if the branch has one already, and then names that.
  const url = /^https?:\/\/\S+\/pull\/\d+$/m.exec(exitCode === 0 ? stdout.toString() : stderr)?.[0];
  if (!url) throw failureOf(job, `The branch was pushed, but gh opened no pull request. ${stderr}`);
  await noteShipped(job, { pullRequest: { branch, url } });
}
