import { writeFile } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import type { z } from 'zod';
import type { PullRequestRequest } from '../../../shared/api/changes.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { findProgram } from '../../platform/processes/programs.ts';
import { runProgram } from '../../platform/processes/start.ts';
import { inScratchFolder } from '../../platform/scratch-folder.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import { expandHome, isFolder } from '../../workspace/files/paths.ts';
import type { Entry } from '../../workspace/git/settings.ts';
import { publishCommit } from './commit.ts';
import { aloneIn, type Job, noteShipped } from './job.ts';
import { addressesOf, remoteFor, requireRepository } from './repository.ts';
import {
  environmentFor,
  failureOf,
  isInTeamsReach,
  usersGit,
  usersRepository,
  withoutCredentials,
} from './users-git.ts';

const GH_TIMEOUT_MS = 60_000;
const MAX_LFS_CONFIG_BYTES = 2 ** 20;

/** Undefined for the address of a server, such as `https://host/path` or `host:path`. */
function folderNamedBy(address: string): string | undefined {
  if (address.startsWith('file://')) return decodeURIComponent(new URL(address).pathname);
  return /^[^/]*:/.test(address) ? undefined : expandHome(address);
}

/** A remote that is a folder runs its own hooks. A relative one needs its full path, since git runs elsewhere. */
async function settingsForFolders(job: Job, remote: string): Promise<Entry[]> {
  return (await addressesOf(job, remote)).flatMap((address): Entry[] => {
    const named = folderNamedBy(address);
    if (named === undefined) return [];
    const folder = resolve(usersRepository(job).top, named);
    if (isInTeamsReach(job, folder))
      throw failureOf(
        job,
        `The remote ${remote} is ${folder}, where the team could have put hooks. Nothing was pushed.`,
      );
    return isAbsolute(named) ? [] : [[`url.${folder}.insteadOf`, address]];
  });
}

/**
 * Git LFS leaves this to a hook. It takes its address from `.lfsconfig` in the working tree, or else in the index or the
 * last commit. The team can write all three, so it is given a working tree that holds only the approved file.
 */
async function pushLfsFiles(job: Job, remote: string, commit: string, settings: Entry[]): Promise<void> {
  const { top, folders } = usersRepository(job);
  if (!folders.some((folder) => isFolder(join(folder, 'lfs/objects')))) return;
  const approved = job.host.use(openApprovedContent).filesOf(top, true);
  const file = join(top, '.lfsconfig');
  const content = approved.stampOf(file) === 'missing' ? '' : approved.read(file, MAX_LFS_CONFIG_BYTES);
  await inScratchFolder(async (tree) => {
    await writeFile(join(tree, '.lfsconfig'), content);
    await usersGit(job, [`--work-tree=${tree}`, 'lfs', 'push', '--', remote, commit], { settings });
  });
}

/** It goes from the user's own repository, which has their remotes and learns of the push. */
export async function push(job: Job): Promise<{ remote: string; branch: string }> {
  const { workspace } = job.state;
  const { branch, commit } = await requireRepository(job);
  if (!commit) throw new Refusal('conflict', 'There is no commit to push.');
  if (!branch) throw new Refusal('conflict', `${workspace} is on no branch. Switch to one first.`);
  const remote = await remoteFor(job, branch);
  if (!remote) throw new Refusal('conflict', 'This repository has no remote. Add one with `git remote add`.');

  const settings = await settingsForFolders(job, remote);
  await aloneIn(job, () => publishCommit(job, commit));
  await pushLfsFiles(job, remote, commit, settings);
  const refspec = `${commit}:refs/heads/${branch}`;
  await usersGit(job, ['push', '--quiet', '--recurse-submodules=no', '--', remote, refspec], { settings });
  return { remote, branch };
}

export async function openPullRequest(job: Job, request: z.infer<typeof PullRequestRequest>): Promise<void> {
  const { title, body, base, draft } = request;
  const gh = findProgram('gh');
  if (!gh) throw new Refusal('conflict', "A pull request needs GitHub's `gh`. Install it, and run `gh auth login`.");
  const { remote, branch } = await push(job);
  const address = withoutCredentials(await usersGit(job, ['remote', 'get-url', '--', remote]));

  const options = [`--repo=${address}`, `--head=${branch}`, `--title=${title}`, '--body-file=-'];
  if (base) options.push(`--base=${base}`);
  if (draft) options.push('--draft');
  const { exitCode, stdout, stderr } = await runProgram(gh, ['pr', 'create', ...options], {
    env: { ...process.env, ...environmentFor(job) },
    input: Buffer.from(body),
    timeoutMs: GH_TIMEOUT_MS,
  });
  // It fails if the branch has one already, and then names that.
  const url = /^https?:\/\/\S+\/pull\/\d+$/m.exec(exitCode === 0 ? stdout.toString() : stderr)?.[0];
  if (!url) throw failureOf(job, `The branch was pushed, but gh opened no pull request. ${stderr}`);
  await noteShipped(job, { pullRequest: { branch, url } });
}
