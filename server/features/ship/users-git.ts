// Git as the user would run it, with their name, key and credentials. That is outside the sandbox, so it must start
// nothing that the team could have written: no hook, no filter of the project's, and no program in its folders.
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { programFolders } from '../../platform/processes/programs.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { isInside, realPath } from '../../workspace/files/paths.ts';
import { stateFolder } from '../../workspace/files/state-folder.ts';
import { type GitError, runGit } from '../../workspace/git/git.ts';
import { repositoryOf, type WorkingTree } from '../../workspace/git/repository.ts';
import { type Entry, entriesIn } from '../../workspace/git/settings.ts';
import type { Job } from './job.ts';

const MAX_ERROR_LENGTH = 2000;
/** Time for a large push, or for a key that waits to be touched. */
const TIMEOUT_MS = 300_000;

export const withoutCredentials = (text: string): string => text.replace(/\b(https?:\/\/)[^/\s]+@/g, '$1');

/** What a program said as it failed. */
export const failureOf = ({ host }: Job, words: string): Refusal =>
  new Refusal('conflict', clip(withoutCredentials(redact(words.trim(), host.secrets())), MAX_ERROR_LENGTH));

export function usersRepository({ state: { workspace } }: Job): WorkingTree {
  const repository = repositoryOf(workspace);
  if (!repository) throw new Refusal('conflict', `${workspace} is not in a git repository.`);
  return repository;
}

/** Whether a team could have written what is at this absolute path. */
export function isInTeamsReach({ state, host }: Job, path: string): boolean {
  const spellings = [resolve(path), unlessFails(() => realPath(path)) ?? path];
  const folders = [state.workspace, host.dataFolder, stateFolder('checkouts')];
  return folders.some((folder) => spellings.some((spelling) => isInside(folder, spelling)));
}

/** To add to the user's own. Nobody is at the server's terminal to type a password. */
export const environmentFor = (job: Job): NodeJS.ProcessEnv => ({
  PATH: programFolders()
    .filter((folder) => !isInTeamsReach(job, folder))
    .join(delimiter),
  GIT_TERMINAL_PROMPT: '0',
  GH_PROMPT_DISABLED: '1',
});

export interface How {
  /** One character for each byte. */
  input?: string;
  /** They outrank the user's. */
  settings?: Entry[];
  env?: NodeJS.ProcessEnv;
}

/**
 * The settings are always those of the user's repository, and never a checkout's copy. It runs in the root folder, so
 * that a program with a relative path, or one such as `npx`, finds none of the team's files.
 */
export async function usersGit(job: Job, args: string[], { input, settings = [], env }: How = {}): Promise<string> {
  const variables = { ...environmentFor(job), ...env };
  // Unlike `-c`, this takes a key with `=` in it.
  const options = [...settings, ['core.hooksPath', '/dev/null']].flatMap(([key, value], place) => {
    variables[`MUSTER_GIT_${place}`] = value;
    return `--config-env=${key}=MUSTER_GIT_${place}`;
  });
  const words = [`--git-dir=${usersRepository(job).folders[0]}`, '--literal-pathspecs', ...options, ...args];
  const output = await runGit(words, { asUser: true, env: variables, input, timeoutMs: TIMEOUT_MS }).catch(
    ({ result, message }: GitError) => {
      throw failureOf(job, (!result?.timedOut && (result?.stderr || result?.stdout.toString())) || message);
    },
  );
  return output.toString().trimEnd();
}

/** Empty where git has no answer. */
export const askGit = (job: Job, ...args: string[]): Promise<string> => usersGit(job, args).catch(() => '');

export const usersSettings = async (job: Job, keys: string): Promise<Entry[]> =>
  entriesIn(await askGit(job, 'config', '--null', '--get-regexp', keys));

/** Lets git read the commits of the conversation's checkout, and put new objects there. */
export const objectsOf = ({ checkout }: Job): NodeJS.ProcessEnv =>
  checkout ? { GIT_OBJECT_DIRECTORY: join(checkout.tree, '.git/objects') } : {};

/** The settings that name a program which a commit or a push may start. */
const PROGRAMS = `^(${[
  'gpg\\.(.+\\.)?(program|defaultkeycommand)',
  'core\\.(sshcommand|askpass|gitproxy|alternaterefscommand)',
  'credential\\.(.+\\.)?helper',
  'remote\\..+\\.(receivepack|uploadpack)',
  'lfs\\.customtransfer\\..+\\.(path|args)',
].join('|')})$`;

/** Refuses a setting that leads to a file of the team's by its full path. */
export async function requireOwnPrograms(job: Job): Promise<void> {
  for (const [key, value] of await usersSettings(job, PROGRAMS)) {
    const line = value.replace(/(~|\$HOME|\$\{HOME\})["']?(?=\/)/g, homedir()).replaceAll('\\ ', ' ');
    const paths = [line, ...line.split(/["']/), ...line.split(/[\s"'!=;&|()]/)].filter(isAbsolute);
    const named = paths.find((path) => isInTeamsReach(job, path));
    if (named)
      throw failureOf(
        job,
        `Git's ${key} names ${named}, which the team can change. Move it out of the workspace, or use git yourself.`,
      );
  }
}
