// The repository that a conversation's work is committed to, and git as the user would run it there.
import { join, relative } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import { OTHER_SIDE } from '../../workspace/checkouts/merge.ts';
import { isInside, type Path, toPath } from '../../workspace/files/paths.ts';
import { type GitError, runGit } from '../../workspace/git/git.ts';
import { repositoryOf } from '../../workspace/git/repository.ts';
import { repositoryAround } from '../../workspace/sandbox/repositories/users.ts';
import { gitStatus } from '../environment/git-status.ts';
import type { Job } from './job.ts';

const MAX_ERROR_LENGTH = 2000;
const STATUS_TIMEOUT_MS = 60_000;

/** Nobody is at the server's terminal to type a password. */
export const NO_PROMPTS = { GIT_TERMINAL_PROMPT: '0', GH_PROMPT_DISABLED: '1' };

export const withoutCredentials = (text: string): string => text.replace(/\b(https?:\/\/)[^/\s]+@/g, '$1');

/** What a program said as it failed. */
export const failureOf = ({ host }: Job, words: string): Refusal =>
  new Refusal('conflict', clip(withoutCredentials(redact(words.trim(), host.secrets())), MAX_ERROR_LENGTH));

/** With the user's name, key and credentials. Hooks stay off, as they would run the team's code outside the sandbox. */
export async function gitIn(job: Job, folder: string, args: string[], input?: string): Promise<string> {
  const options = ['-C', folder, '--literal-pathspecs', '-c', 'core.hooksPath=/dev/null'];
  const output = await runGit([...options, ...args], { asUser: true, env: NO_PROMPTS, input }).catch(
    ({ result, message }: GitError) => {
      throw failureOf(job, (!result?.timedOut && (result?.stderr || result?.stdout.toString())) || message);
    },
  );
  return output.toString().trimEnd();
}

/** Empty where git has no answer. */
export const askGit = (job: Job, folder: string, ...args: string[]): Promise<string> =>
  gitIn(job, folder, args).catch(() => '');

export interface Standing {
  /** The top of the working tree that the team works in. */
  top: string;
  /** Empty for a detached head. */
  branch: string;
  /** Empty before the first commit. */
  commit: string;
  /** The team's changes that no commit has, relative to the folder that it works in. */
  uncommitted: Path[];
}

/** Undefined if the workspace is in no repository. A checkout's own would then lead nowhere. */
export async function standingOf(job: Job): Promise<Standing | undefined> {
  const { host, conversation, recorder, checkout } = job;
  const folder = recorder.repository.tree;
  const top = repositoryAround(folder, host)?.top;
  if (!top || (checkout && !checkout.repositories[0]?.parent)) return undefined;
  const status = await gitStatus(folder, { everyFile: true, timeoutMs: STATUS_TIMEOUT_MS });
  if (!status?.changes) throw new Refusal('conflict', `Git cannot tell what has changed in ${folder}.`);

  const prefix = top === folder ? '' : `${toPath(relative(top, folder))}/`;
  const changed = status.changes.map((line) => line.slice('XY '.length + prefix.length));
  // In the user's own folder, the rest is theirs.
  const touched = checkout ? undefined : await recorder.pathsWrittenBy(conversation);
  const isWork = (path: Path): boolean => !path.endsWith('/') && !path.endsWith(OTHER_SIDE);
  const uncommitted = [...new Set(changed)].filter((path) => isWork(path) && (!touched || touched.has(path)));
  return { top, branch: checkout?.branch ?? status.branch, commit: status.commit, uncommitted };
}

/** For a step that obeys the repository's settings, some of which name programs. */
export async function requireRepository(job: Job): Promise<Standing> {
  const { workspace } = job.state;
  const standing = await standingOf(job);
  if (!standing) throw new Refusal('conflict', `${workspace} is not in a git repository.`);
  const directories = repositoryOf(workspace)?.folders ?? [];
  const waiting = job.host.use(openApprovedContent).waitingIn(workspace);
  if (waiting.some(({ folder, name }) => directories.some((each) => isInside(each, join(folder.root, name)))))
    throw new Refusal(
      'conflict',
      "A change to this repository's settings waits for your approval. Decide on it first.",
    );
  return standing;
}

/** The one that `git push` would choose. */
export async function remoteFor(job: Job, branch: string): Promise<string | undefined> {
  const ask = (...args: string[]) => askGit(job, job.state.workspace, ...args);
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const [listing = '', ...chosen] = await Promise.all([ask('remote'), ...keys.map((key) => ask('config', key))]);
  const remotes = listing.split('\n').filter(Boolean);
  return [...chosen, 'origin', ...remotes].find((name) => remotes.includes(name));
}
