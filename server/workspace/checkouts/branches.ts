// Puts the commits that were made in a checkout on branches of the user's repository. It is safe to repeat.
import { constants, existsSync, lstatSync, readdirSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { statEntry } from '../files/entries.ts';
import { nameOf } from '../files/paths.ts';
import { asOptions, MUSTERS_IDENTITY, runGit } from '../git/git.ts';
import { sendPack } from '../git/packs.ts';
import type { Checkout, Clone } from './checkout.ts';

/** The start of Muster's entries in a ref's log. */
const SIGNATURE = 'muster:';

/** Is told of commits that are about to get a ref in a git directory of the user's, so that none passes for theirs. */
export type NoteCommits = (directory: string, tips: string[]) => Promise<void>;

/** A ref of the checkout's, with commits that were made there. */
interface Tip {
  ref: string;
  id: string;
}

async function gitIn(directory: string, args: string[], lines: string[] = []): Promise<string[]> {
  const options = [...asOptions(MUSTERS_IDENTITY), `--git-dir=${directory}`];
  const output = await runGit([...options, ...args], { input: lines.map((line) => `${line}\n`).join('') });
  return output.toString().split('\n').filter(Boolean);
}

const directoryOf = ({ tree }: Checkout, { path }: Clone): string => join(tree, nameOf(path), '.git');
const excluding = (ids: readonly string[]): string[] => ids.map((id) => `^${id}`);

/** Changes whenever a branch does, and costs far less than asking git. */
export function stampOf(checkout: Checkout): string {
  const stamps = checkout.repositories.flatMap((repository) => {
    const heads = join(directoryOf(checkout, repository), 'refs/heads');
    const names = unlessFails(() => readdirSync(heads, { recursive: true, encoding: 'utf8' })) ?? [];
    return ['.', ...names].map((name) => lstatSync(join(heads, name), { throwIfNoEntry: false })?.ctimeMs);
  });
  return stamps.join();
}

/** With `all`, also the stash and a HEAD that is on no branch. */
export async function tipsOf(checkout: Checkout, repository: Clone, all: boolean): Promise<Tip[]> {
  const { path, parent, inherited } = repository;
  if (!statEntry(checkout.tree, `${path}.git`)?.isDirectory()) return [];
  const own = directoryOf(checkout, repository);
  const format = '--format=%(objectname) %(refname)';
  const lines = await gitIn(own, ['for-each-ref', format, 'refs/heads', ...(all ? ['refs/stash'] : [])]);
  const [head] = all ? await gitIn(own, ['rev-parse', '--quiet', '--verify', 'HEAD']).catch(() => []) : [];
  const isMain = (line: string): number => Number(line.endsWith(` refs/heads/${checkout.branch}`));
  const moved = new Map<string, string>();
  for (const line of [...lines.toSorted((a, b) => isMain(b) - isMain(a)), ...(head ? [`${head} HEAD`] : [])]) {
    const [id = '', ref = ''] = line.split(' ');
    if (!inherited.includes(id) && !moved.has(id)) moved.set(id, ref);
  }
  if (moved.size === 0) return [];

  const usersRefs = parent ? await gitIn(parent, ['for-each-ref', format]) : [];
  const usersTips = usersRefs.filter((line) => !line.includes(checkout.branch)).map((line) => line.split(' ')[0] ?? '');
  const revisions = [...moved.keys(), ...excluding([...inherited, ...usersTips])];
  const made = new Set(await gitIn(own, ['rev-list', '--ignore-missing', '--stdin'], revisions));
  return [...moved].flatMap(([id, ref]) => (made.has(id) ? [{ id, ref }] : []));
}

async function sendObjects(own: string, parent: string, id: string, scratch: string): Promise<void> {
  const present = await gitIn(parent, ['for-each-ref', '--format=%(objectname)']);
  if (present.includes(id)) return;
  await sendPack({
    from: (args, how) => runGit([`--git-dir=${own}`, ...args], how),
    to: (args, how) => runGit([`--git-dir=${parent}`, ...args], how),
    revisions: [id, ...excluding(present)],
    scratch,
  });

  const large = 'lfs/objects';
  if (!statEntry(own, large)?.isDirectory()) return;
  const filter = (source: string): boolean => !lstatSync(source).isSymbolicLink();
  await cp(join(own, large), join(parent, large), {
    recursive: true,
    force: false,
    filter,
    mode: constants.COPYFILE_FICLONE,
  });
}

/** Makes or moves the branch, unless the user has moved it or checked it out. Resolves with whether it is now at `id`. */
async function setBranch(parent: string, name: string, id: string): Promise<boolean> {
  const ref = `refs/heads/${name}`;
  const [line = ''] = await gitIn(parent, ['for-each-ref', '--format=%(objectname) %(worktreepath)', ref]);
  const [old = '', worktree] = line.split(' ');
  if (old === id) return true;
  if (old) {
    const [lastMove] = await gitIn(parent, ['log', '--walk-reflogs', '-1', '--no-show-signature', '--format=%gs', ref]);
    if (worktree || !lastMove?.startsWith(SIGNATURE)) return false;
  }
  await gitIn(parent, ['update-ref', '--create-reflog', '-m', `${SIGNATURE} commits of a checkout`, ref, id, old]);
  return true;
}

/** Resolves with the name of the branch. */
export async function publish(checkout: Checkout, repository: Clone, tip: Tip, note: NoteCommits): Promise<string> {
  const { parent } = repository;
  if (!parent || !existsSync(parent)) throw new Error('it has no repository to put them in');
  await sendObjects(directoryOf(checkout, repository), parent, tip.id, checkout.folder);
  await note(parent, [tip.id]);
  const own = tip.ref === 'HEAD' ? 'detached' : tip.ref.replace(/^refs\/(heads\/)?/, '').replaceAll('/', '-');
  const name = own === checkout.branch ? own : `${checkout.branch}-${own}`;
  for (const free of [name, `${name}-${tip.id.slice(0, 7)}`]) if (await setBranch(parent, free, tip.id)) return free;
  throw new Error(`the branch ${name} is in use`);
}

/** Publishes what is on the checkout's branches so far. */
export async function publishBranches(checkout: Checkout, note: NoteCommits): Promise<void> {
  for (const repository of checkout.repositories.filter(({ parent }) => parent))
    for (const tip of await tipsOf(checkout, repository, false)) await publish(checkout, repository, tip, note);
}
