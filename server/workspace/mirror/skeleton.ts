// Makes a side that does not exist yet: the copy of a repository, or the user's side of a submodule that the team added.
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isInside, nameOf, toPath } from '../files/paths.ts';
import { refFilesOf } from '../git/ref-files.ts';
import type { Settings } from '../git/settings.ts';
import { readSettings, submoduleTreeIn, writeSettings } from './configuration.ts';
import type { Pair, Worktree } from './pair.ts';
import { headNameOf, headOf, isAnotherWorktrees, isPlainRef, listRefs } from './ref-store.ts';
import type { Side } from './side.ts';

const ALTERNATES = 'objects/info/alternates';
const ADDRESS = /^((https?|ssh|git):\/\/[\w[]|\w[\w.-]*@\w[\w.-]*:|\/)[^\n]*$/;

/** Where commands can read a git directory of the user's, whose own place the copy has taken. */
export const viewOf = (directory: string): string => join('/run/muster-git', directory);

/** The user's objects, and those that they borrow in turn from one of the `lenders`. */
export function alternatesOf(real: Side, lenders: readonly string[]): string {
  const own = join(real.folder, 'objects');
  const borrowed = (real.text(ALTERNATES) ?? '').split('\n').map((line) => resolve(own, nameOf(line)));
  const shown = borrowed.filter((folder) => lenders.some((lender) => isInside(lender, folder)));
  // In the copy the last leads to itself, and git skips it. A local clone inherits it, and so also works outside.
  return [...[own, ...shown].map(viewOf), own].map((folder) => `${toPath(folder)}\n`).join('');
}

/** False after a command such as `rm -rf .git`. Nothing in such a copy says what the team meant to change. */
export async function isIntact({ copy, worktrees }: Pair, alternates: string): Promise<boolean> {
  const heads = await Promise.all(worktrees.map((worktree) => headOf(worktree.copy)));
  return (
    heads.every(Boolean) && Boolean(copy.stat('refs/heads')) && copy.text(ALTERNATES)?.startsWith(alternates) === true
  );
}

async function makeFolders(side: Side, names: string[]): Promise<void> {
  for (const name of names) await side.hold(name, (folder) => mkdirSync(folder, { recursive: true }));
}

export async function createCopy(pair: Pair, alternates: string): Promise<void> {
  const { real, copy, seen } = pair;
  await makeFolders(copy, ['refs/heads', 'refs/tags', 'objects/pack', 'hooks', 'info']);
  const refs = (await listRefs(real)).filter((ref) => !isAnotherWorktrees(pair, ref));
  for (const [name, text] of refFilesOf(refs)) await copy.write(name, text);
  const stashLog = real.read('logs/refs/stash');
  if (stashLog) await copy.write('logs/refs/stash', stashLog);
  await copy.write(ALTERNATES, alternates);
  seen.refs = Object.fromEntries(refs.filter(isPlainRef).map(({ name, id }) => [name, id]));
}

/** With the reflog, `git switch -` works from the first command. */
export async function createCopyOfHead({ seen }: Pair, { real, copy }: Worktree): Promise<void> {
  const [head, log] = [await headOf(real), real.read('logs/HEAD')];
  if (!head) throw new Error('HEAD cannot be read');
  if (log) await copy.write('logs/HEAD', log);
  await copy.write('HEAD', `${head}\n`);
  seen.refs[headNameOf(real)] = head;
}

/** Only the settings that `git submodule` writes, with values that make git run nothing. */
function submoduleSettings(pair: Pair, teams: Settings): Settings {
  const setting = (key: string): string => teams.get(key)?.at(-1) ?? '';
  const tree = submoduleTreeIn(pair, teams);
  const isSha256 = setting('extensions.objectformat') === 'sha256';
  const settings = {
    'core.repositoryformatversion': isSha256 ? '1' : '0',
    'core.logallrefupdates': 'true',
    ...(isSha256 && { 'extensions.objectformat': 'sha256' }),
    ...(tree && { 'core.worktree': tree }),
    ...(ADDRESS.test(setting('remote.origin.url')) && {
      'remote.origin.url': setting('remote.origin.url'),
      'remote.origin.fetch': '+refs/heads/*:refs/remotes/origin/*',
    }),
  };
  return new Map(Object.entries(settings).map(([key, value]) => [key, [value]]));
}

/** It starts empty, and the sync then fills it. */
export async function createReal(pair: Pair, alternates: string): Promise<void> {
  const { real, copy, seen } = pair;
  await makeFolders(real, ['refs/heads', 'refs/tags', 'objects/pack']);
  await writeSettings(real, submoduleSettings(pair, await readSettings(copy)));
  const shallow = copy.text('shallow');
  if (shallow) await real.write('shallow', shallow.replace(/[^\da-f\n]/g, ''));
  await copy.write(ALTERNATES, alternates + (copy.text(ALTERNATES) ?? ''));
  seen.refs[headNameOf(real)] = 'ref: refs/heads/unborn';
  await real.write('HEAD', 'ref: refs/heads/unborn\n');
}
