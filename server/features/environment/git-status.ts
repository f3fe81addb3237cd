// The branch and the uncommitted changes of the user's repository.
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { inScratchFolder } from '../../platform/scratch-folder.ts';
import { namesIn } from '../../workspace/files/paths.ts';
import { type GitError, runGit } from '../../workspace/git/git.ts';
import { globalGitFile } from '../../workspace/git/global-files.ts';
import { repositoryOf } from '../../workspace/git/repository.ts';

/** An agent's first request waits for this. */
const TIMEOUT_MS = 3000;
/** The settings that decide what counts as a change. None of them names a program. */
const SETTINGS = '^core\\.(autocrlf|eol|excludesfile|filemode|ignorecase|precomposeunicode|symlinks)$';

interface GitStatus {
  /** Empty for a detached head. */
  branch: string;
  /** Empty before the first commit. */
  commit: string;
  /** The lines of `git status --short` for the folder, unless git failed or took too long. */
  changes?: string[];
}

interface Options {
  /** For a program to read: each line has one file, as a `Path` from the top of the repository. */
  everyFile?: boolean;
  timeoutMs?: number;
}

/** Undefined if `folder` is in no repository. */
export async function gitStatus(
  folder: string,
  { everyFile, timeoutMs = TIMEOUT_MS }: Options = {},
): Promise<GitStatus | undefined> {
  const repository = repositoryOf(folder);
  if (!repository) return undefined;
  const [own = '', common = own] = repository.folders;
  const signal = timeoutSignal(timeoutMs);
  const ask = (...args: string[]): Promise<string> =>
    runGit([`--git-dir=${own}`, ...args], { asUser: true, signal }).then(
      (output) => output.toString().trim(),
      (error: GitError) => (error.result?.exitCode === 1 ? '' : Promise.reject(error)),
    );
  const [branch, commit, settings, globalIgnore] = await Promise.all([
    ask('symbolic-ref', '--quiet', '--short', 'HEAD'),
    ask('rev-parse', '--quiet', '--verify', 'HEAD'),
    ask('config', '--null', '--type=path', '--get-regexp', SETTINGS),
    globalGitFile('ignore', folder),
  ]);
  const options = [`core.excludesfile\n${globalIgnore}`, ...settings.split('\0').filter(Boolean)].flatMap((setting) => [
    '-c',
    setting.replace('\n', '='),
  ]);

  // `git status` runs the filters that a repository configures, so it gets a git directory with no configuration.
  return inScratchFolder(async (directory) => {
    await Promise.all(['refs', 'info'].map((name) => mkdir(join(directory, name))));
    await writeFile(join(directory, 'HEAD'), `${commit || 'ref: refs/heads/none'}\n`);
    // A split index has its other half in a second file.
    for (const name of ['index', ...namesIn(own).filter((name) => name.startsWith('sharedindex.'))])
      await symlink(join(own, name), join(directory, name));
    for (const name of ['objects', 'info/exclude']) await symlink(join(common, name), join(directory, name));
    const place = ['-C', folder, `--git-dir=${directory}`, `--work-tree=${repository.top}`, '--no-optional-locks'];
    const format = everyFile ? ['--porcelain', '-z', '--untracked-files=all'] : ['--short'];
    const status = ['-c', 'core.quotepath=false', 'status', ...format, '--no-renames', '--ignore-submodules', '.'];
    const output = await runGit([...place, ...options, ...status], { signal }).catch(() => undefined);
    const lines = everyFile ? output?.toString('latin1').split('\0') : output?.toString().split('\n');
    return { branch, commit, changes: lines?.filter(Boolean) };
  });
}
