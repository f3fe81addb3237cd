// Reads and changes the refs of one side. A value is an object's id or, for a HEAD that is on a branch, `ref: NAME`.
import { nameOf, type Path } from '../files/paths.ts';
import type { Ref } from '../git/ref-files.ts';
import { isObjectId, type Pair } from './pair.ts';
import type { Side } from './side.ts';
import { foldersIn, untilChanged } from './stamps.ts';

/** What Muster writes in each side's reflogs. By `muster:`, the team's moves can be told from the user's. */
const REASONS = { real: 'muster: by a command of the team', copy: 'muster: by someone outside the sandbox' };

export type Refs = Map<string, string>;

export interface Update {
  name: string;
  /** Missing if the ref is new. */
  from?: string;
  /** Missing if it is deleted. */
  to?: string;
}

/** The stash is a list, so it is carried apart. */
export const isPlainRef = ({ name, target }: Ref): boolean => !target && name !== 'refs/stash';

/** Each worktree has its own of these, and those that are listed are the main worktree's. */
export const isAnotherWorktrees = ({ real, worktrees }: Pair, { name }: Ref): boolean =>
  worktrees[0].real.path !== real.path && /^refs\/(bisect|rewritten|worktree)\//.test(name);

/** The full name of the branch that a HEAD with this value is on. Empty if it is detached. */
export const branchIn = (head: string): Path => /^ref: (.*)/.exec(head)?.[1] ?? '';

export const listRefs = (side: Side): Promise<Ref[]> =>
  untilChanged(
    side,
    'refs',
    () => [...foldersIn(side, 'refs/'), 'packed-refs', 'reftable'],
    async () => {
      const lines = await side.lines(['for-each-ref', '--format=%(objectname) %(refname) %(symref)']);
      return lines.map((line) => line.split(' ')).map(([id = '', name = '', target = '']) => ({ name, id, target }));
    },
  );

/** Undefined if it is missing or damaged. */
export async function headOf(worktree: Side): Promise<string | undefined> {
  // JavaScript takes the byte A0, which many letters have, for white space. So `trim` and `\S` will not do.
  const text = worktree.text('HEAD')?.replace(/[\r\n ]+$/, '') ?? '';
  // A repository that keeps its refs in a reftable has this in the file.
  if (text !== 'ref: refs/heads/.invalid')
    return isObjectId(text) || /^ref: refs\/[^ \n]+$/.test(text) ? text : undefined;
  return worktree.lines(['symbolic-ref', 'HEAD']).then(
    ([branch]) => `ref: ${branch}`,
    async () => (await worktree.lines(['rev-parse', '--verify', 'HEAD']).catch(() => []))[0],
  );
}

export const headNameOf = ({ path }: Side): Path => `${path}HEAD`;

/** The refs and the worktrees' HEADs. */
export async function readRefs(pair: Pair, side: 'real' | 'copy'): Promise<Refs> {
  const listed = (await listRefs(pair[side])).filter((ref) => isPlainRef(ref) && !isAnotherWorktrees(pair, ref));
  const refs = new Map(listed.map(({ name, id }) => [name, id]));
  for (const worktree of pair.worktrees) {
    const head = await headOf(worktree[side]);
    if (!head) throw new Error('HEAD cannot be read');
    refs.set(headNameOf(worktree[side]), head);
  }
  return refs;
}

function commandFor({ name, from, to }: Update): string[] {
  if (!to) return ['option no-deref', `delete ${name} ${from}`];
  return ['option no-deref', from ? `update ${name} ${to} ${from}` : `create ${name} ${to}`];
}

async function moveHead(worktree: Side, { from = '', to = '' }: Update, reason: string): Promise<void> {
  if ((await headOf(worktree)) !== from) throw new Error('HEAD has moved');
  // `git switch -` finds the previous branch by these words in the reflog.
  const [left, entered] = [from, to].map((head) => nameOf(head.replace('ref: refs/heads/', '')));
  const message = ['-m', branchIn(from) ? `checkout: moving from ${left} to ${entered} (${reason})` : reason];
  if (isObjectId(to)) await worktree.git(['update-ref', ...message, '--create-reflog', '--no-deref', 'HEAD', to]);
  else await worktree.git(['symbolic-ref', ...message, '--', 'HEAD', nameOf(branchIn(to))]);
}

/** Makes each update only if the ref still has its old value. Returns the updates that were made. */
export async function updateRefs(pair: Pair, side: 'real' | 'copy', updates: readonly Update[]): Promise<Update[]> {
  const worked = (attempt: Promise<unknown>): Promise<boolean> =>
    attempt.then(
      () => true,
      () => false,
    );
  // Input that a crash cuts short has no `commit`, and so changes nothing.
  const transact = (some: readonly Update[]) =>
    pair.worktrees[0][side].lines(
      ['update-ref', '-m', REASONS[side], '--create-reflog', '--stdin'],
      ['start', ...some.flatMap(commandFor), 'commit'],
    );

  const ofRefs = updates.filter(({ name }) => name.startsWith('refs/'));
  const isWhole = ofRefs.length === 0 || (await worked(transact(ofRefs)));
  const made = isWhole ? [...ofRefs] : [];
  // One ref may have moved meanwhile, or need the name of another, as `a/b` needs that of `a`.
  if (!isWhole && ofRefs.length > 1)
    for (const update of ofRefs) if (await worked(transact([update]))) made.push(update);
  for (const worktree of pair.worktrees) {
    const update = updates.find(({ name }) => name === headNameOf(worktree[side]));
    if (update && (await worked(moveHead(worktree[side], update, REASONS[side])))) made.push(update);
  }
  return made;
}
