// The repository that a conversation's work is committed to.
import { join, relative } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import { OTHER_SIDE } from '../../workspace/checkouts/merge.ts';
import { workIn } from '../../workspace/checkouts/work.ts';
import { isInside, type Path, toPath } from '../../workspace/files/paths.ts';
import { repositoryAround } from '../../workspace/sandbox/repositories/users.ts';
import { gitStatus } from '../environment/git-status.ts';
import { aloneIn, type Job } from './job.ts';
import { askGit, requireOwnPrograms, usersRepository } from './users-git.ts';

const STATUS_TIMEOUT_MS = 60_000;

/** The files of the conversation's checkout, if it has one, whose changes the workspace lacks. */
export async function unappliedIn(job: Job): Promise<Path[] | undefined> {
  const { checkout } = job;
  return checkout && [...(await aloneIn(job, () => workIn(checkout))).changed.keys()];
}

export interface Standing {
  /** Empty for a detached head. */
  branch: string;
  /** Empty before the first commit. */
  commit: string;
  /** The team's changes that no commit has, relative to the folder that it works in. */
  uncommitted: Path[];
}

/** Undefined if the workspace is in no repository. A checkout's own would then lead nowhere. */
export async function standingOf(job: Job, unapplied: Path[] = []): Promise<Standing | undefined> {
  const { host, conversation, recorder, checkout } = job;
  const folder = recorder.repository.tree;
  const top = repositoryAround(folder, host)?.top;
  if (!top || (checkout && !checkout.repositories[0]?.parent)) return undefined;
  const status = await gitStatus(folder, { everyFile: true, timeoutMs: STATUS_TIMEOUT_MS });
  if (!status?.changes) throw new Refusal('conflict', `Git cannot tell what has changed in ${folder}.`);

  const prefix = top === folder ? '' : `${toPath(relative(top, folder))}/`;
  const changed = status.changes.map((line) => line.slice('XY '.length + prefix.length));
  // The rest is the user's, or differs only because this status runs no filter.
  const touched = new Set([...(await recorder.pathsWrittenBy(conversation)), ...unapplied]);
  const isWork = (path: Path): boolean => !path.endsWith('/') && !path.endsWith(OTHER_SIDE);
  const uncommitted = [...new Set(changed)].filter((path) => isWork(path) && touched.has(path));
  return { branch: checkout?.branch ?? status.branch, commit: status.commit, uncommitted };
}

/** For a step that obeys the repository's settings, some of which name programs. */
export async function requireRepository(job: Job): Promise<Standing> {
  const { workspace } = job.state;
  const standing = await standingOf(job, await unappliedIn(job));
  if (!standing) throw new Refusal('conflict', `${workspace} is not in a git repository.`);
  const directories = usersRepository(job).folders;
  const waiting = job.host.use(openApprovedContent).waitingIn(workspace);
  if (waiting.some(({ folder, name }) => directories.some((each) => isInside(each, join(folder.root, name)))))
    throw new Refusal(
      'conflict',
      "A change to this repository's settings waits for your approval. Decide on it first.",
    );
  await requireOwnPrograms(job);
  return standing;
}

/** The one that `git push` would choose. */
export async function remoteFor(job: Job, branch: string): Promise<string | undefined> {
  const ask = (...args: string[]) => askGit(job, ...args);
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const [listing = '', ...chosen] = await Promise.all([ask('remote'), ...keys.map((key) => ask('config', key))]);
  const remotes = listing.split('\n').filter(Boolean);
  return [...chosen, 'origin', ...remotes].find((name) => remotes.includes(name));
}

/** Where a push to it goes. */
export const addressesOf = async (job: Job, remote: string): Promise<string[]> =>
  (await askGit(job, 'remote', 'get-url', '--push', '--all', '--', remote)).split('\n');
