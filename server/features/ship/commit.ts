import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import type { CommitRequest } from '../../../shared/api/changes.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { inScratchFolder } from '../../platform/scratch-folder.ts';
import { publish } from '../../workspace/checkouts/branches.ts';
import { MAX_MERGED_BYTES } from '../../workspace/checkouts/checkout.ts';
import { createCheckouts } from '../../workspace/checkouts/checkouts.ts';
import { countMarkers } from '../../workspace/checkouts/merge-file.ts';
import { readEntry } from '../../workspace/files/entries.ts';
import { nameOf, nameSome, type Path, toPath } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { type GitError, runGit } from '../../workspace/git/git.ts';
import { aloneIn, type Job, noteShipped } from './job.ts';
import { requireRepository } from './repository.ts';
import { stagingOf } from './staging.ts';
import { askGit, failureOf, objectsOf, usersGit, usersRepository } from './users-git.ts';

/** Puts a commit of the conversation's checkout, if it has one, on its branch in the user's repository. */
export async function publishCommit({ host, state, checkout }: Job, id: string): Promise<void> {
  const [repository] = checkout?.repositories ?? [];
  if (!checkout || !repository) return;
  const note = host.use(createCheckouts).noteCommitsIn({ project: state.workspace });
  await publish(checkout, repository, { ref: `refs/heads/${checkout.branch}`, id }, note);
}

function choose(uncommitted: Path[], wanted?: string[]): Path[] {
  if (!wanted) return uncommitted.filter((path) => !isSensitive(nameOf(path)));
  const byName = new Map(uncommitted.map((path) => [nameOf(path), path]));
  return wanted.map((name) => {
    const path = byName.get(name);
    if (!path) throw new Refusal('conflict', `The team has no uncommitted change to ${clip(name, 300)}.`);
    return path;
  });
}

/** The tree of `parent`, with the files that `stage` puts in an index. */
const treeWith = (job: Job, parent: string, stage: (index: string) => Promise<unknown>): Promise<string> =>
  inScratchFolder(async (scratch) => {
    const env = { ...objectsOf(job), GIT_INDEX_FILE: join(scratch, 'index') };
    await usersGit(job, ['read-tree', parent || '--empty'], { env });
    await stage(env.GIT_INDEX_FILE);
    return usersGit(job, ['write-tree'], { env });
  });

/** `git commit` would start the signing program among the team's files. */
async function makeCommit(job: Job, tree: string, parent: string, message: string): Promise<string> {
  const env = objectsOf(job);
  if (parent && tree === (await usersGit(job, ['rev-parse', `${parent}^{tree}`], { env })))
    throw new Refusal('conflict', 'There is nothing to commit.');
  const isSigned = (await askGit(job, 'config', '--type=bool', 'commit.gpgSign')) === 'true';
  const options = [...(parent ? ['-p', parent] : []), ...(isSigned ? ['-S'] : [])];
  const input = toPath(`${message.replaceAll('\r\n', '\n')}\n`);
  return usersGit(job, ['commit-tree', ...options, tree], { env, input });
}

/** Commits these files alone. Whatever else is staged stays so. */
export async function commit(job: Job, { message, paths: wanted }: z.infer<typeof CommitRequest>): Promise<void> {
  const { host, state, checkout, recorder } = job;
  const { uncommitted, commit: parent } = await requireRepository(job);
  const paths = choose(uncommitted, wanted);
  if (paths.length === 0) throw new Refusal('conflict', 'There is nothing to commit.');
  const folder = recorder.repository.tree;
  const unsettled = paths.filter((path) => unlessFails(() => countMarkers(readEntry(folder, path, MAX_MERGED_BYTES))));
  if (unsettled.length > 0) throw new Refusal('conflict', `There are conflict markers in ${nameSome(unsettled)}.`);
  const [own, common = own] = usersRepository(job).folders;
  const directory = checkout ? join(checkout.tree, '.git') : own;
  if (['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].some((name) => existsSync(join(directory, name))))
    throw new Refusal('conflict', 'Git is in the middle of a merge, a cherry-pick or a revert. Finish that first.');

  if (!(await askGit(job, 'var', 'GIT_AUTHOR_IDENT')))
    throw new Refusal(
      'conflict',
      'Git does not know who you are. Set user.name and user.email with “git config --global”.',
    );

  const stage = await stagingOf(job, paths);
  await aloneIn(job, async () => {
    const id = await makeCommit(job, await treeWith(job, parent, stage), parent, message);
    // What waits for approval must not pass for the user's own by being in this commit.
    if (!checkout) await host.use(createCheckouts).noteCommitsIn({ project: state.workspace })(common, [id]);
    await stage(join(directory, 'index'));
    const reason = `commit: ${message.split(/\r?\n/)[0]}`;
    await runGit([`--git-dir=${directory}`, 'update-ref', '-m', reason, 'HEAD', id, parent]).catch(
      (error: GitError) => {
        throw failureOf(job, error.result?.stderr ?? error.message);
      },
    );
    await publishCommit(job, id);
  });
  await noteShipped(job, { committed: true });
}
