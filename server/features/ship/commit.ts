import type { z } from 'zod';
import type { CommitRequest } from '../../../shared/api/changes.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { publish } from '../../workspace/checkouts/branches.ts';
import { MAX_MERGED_BYTES } from '../../workspace/checkouts/checkout.ts';
import { createCheckouts } from '../../workspace/checkouts/checkouts.ts';
import { countMarkers } from '../../workspace/checkouts/merge-file.ts';
import { readEntry } from '../../workspace/files/entries.ts';
import { nameOf, nameSome, type Path } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { aloneIn, type Job, noteShipped } from './job.ts';
import { askGit, gitIn, requireRepository } from './repository.ts';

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

/** The `includeIf` rules of the user's configuration go by the folder, so their name is read in their own. */
async function identityOf(job: Job): Promise<string[]> {
  const pattern = '^(user\\.|author\\.|committer\\.|gpg\\.|commit\\.gpgsign$)';
  const listing = await askGit(job, job.state.workspace, 'config', '--null', '--get-regexp', pattern);
  return listing.split('\0').flatMap((entry) => (entry ? ['-c', entry.replace('\n', '=')] : []));
}

/** Commits these files alone. Whatever else is staged stays so. */
export async function commit(job: Job, { message, paths: wanted }: z.infer<typeof CommitRequest>): Promise<void> {
  const folder = job.recorder.repository.tree;
  const paths = choose((await requireRepository(job)).uncommitted, wanted);
  if (paths.length === 0) throw new Refusal('conflict', 'There is nothing to commit.');
  const unsettled = paths.filter((path) => unlessFails(() => countMarkers(readEntry(folder, path, MAX_MERGED_BYTES))));
  if (unsettled.length > 0) throw new Refusal('conflict', `There are conflict markers in ${nameSome(unsettled)}.`);

  const listing = paths.map((path) => `${path}\0`).join('');
  const options = ['--quiet', '--only', '--pathspec-from-file=-', '--pathspec-file-nul', `--message=${message}`];
  await aloneIn(job, async () => {
    await gitIn(job, folder, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], listing);
    // With nothing to commit git would print a status, and for that obey the settings of any repository in the folder.
    const staged = await gitIn(job, folder, ['diff', '--cached', '--name-only', '--no-renames', '--relative', '-z']);
    const names = new Set(staged.split('\0'));
    if (!paths.some((path) => names.has(nameOf(path)))) throw new Refusal('conflict', 'There is nothing to commit.');
    await gitIn(job, folder, [...(await identityOf(job)), 'commit', ...options], listing);
    await publishCommit(job, await gitIn(job, folder, ['rev-parse', 'HEAD']));
  });
  await noteShipped(job, { committed: true });
}
