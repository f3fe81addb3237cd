// Carries a merge, rebase, cherry-pick or bisect that is in progress, so that either side can finish or abort it.
// Some of git's files for these name programs to run, so only the plain ones go out.
import type { Path } from '../files/paths.ts';
import { isObjectId, type Pair, type Plan, type Worktree } from './pair.ts';
import type { Side } from './side.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

export const OPERATIONS = words(`
  ORIG_HEAD MERGE_HEAD MERGE_MSG MERGE_MODE MERGE_AUTOSTASH SQUASH_MSG AUTO_MERGE CHERRY_PICK_HEAD REVERT_HEAD
  REBASE_HEAD BISECT_START BISECT_LOG BISECT_NAMES BISECT_TERMS rebase-merge/ rebase-apply/ sequencer/`);

/** The files in those folders that hold only names, ids, messages, patches or marks. */
const PLAIN = new Set(
  words(`
  head-name onto orig-head autostash amend stopped-sha message message-squash message-fixup current-fixups author-script
  patch done end msgnum interactive quiet verbose signoff rewritten-list rewritten-pending drop_redundant_commits
  keep_redundant_commits no-reschedule-failed-exec head abort-safety next last applying rebasing final-commit info msg
  keep messageid scissors quoted-cr sign threeway utf8 original-commit rewritten`),
);
const PLAIN_STEP =
  /^(#|$|(p|pick|r|reword|e|edit|s|squash|f|fixup|d|drop|b|break|l|label|t|reset|m|merge|revert|noop)( |$))/;

/** An operation's file, or the files of its folder, by name. */
export function filesOf(side: Side, operation: Path): Path[] {
  if (operation.endsWith('/')) return side.list(operation).filter((name) => !name.endsWith('/'));
  return side.stat(operation) ? [operation] : [];
}

const stampOf = (side: Side, operation: Path): string =>
  filesOf(side, operation)
    .map((name) => name + side.stamp(name))
    .join();

function contentsOf(side: Side, operation: Path): Map<Path, string> {
  const regular = filesOf(side, operation).filter((name) => side.stat(name)?.isFile());
  return new Map(regular.map((name) => [name, side.text(name) ?? '']));
}

/** What may go out of a file. Whatever the user's side has in it already may stay. */
function plainPartOf(name: Path, text: string, users?: string): string | undefined {
  // Older versions of git give these paths to a shell.
  if (name === 'BISECT_NAMES' && text !== users) return '\n';
  const [, inFolder] = name.split('/');
  if (!inFolder || text === users || PLAIN.has(inFolder) || /^\d+$/.test(inFolder)) return text;
  if (inFolder !== 'git-rebase-todo' && inFolder !== 'todo') return undefined;
  const isKept = (step: string) => PLAIN_STEP.test(step) || users?.split('\n').includes(step);
  return text.split('\n').filter(isKept).join('\n');
}

async function put(side: Side, operation: Path, files: Map<Path, string>): Promise<void> {
  const stale = files.size === 0 ? [operation] : filesOf(side, operation).filter((name) => !files.has(name));
  for (const name of stale) await side.remove(name);
  for (const [name, text] of files) if (side.text(name) !== text) await side.write(name, text);
}

export async function planOperations({ seen }: Pair, { real, copy }: Worktree): Promise<Plan> {
  const steps: (() => Promise<void>)[] = [];
  const ids: string[] = [];
  for (const operation of OPERATIONS) {
    const key = real.path + operation;
    const last = seen.files[key] ?? { real: '', copy: '' };
    const now = { real: stampOf(real, operation), copy: stampOf(copy, operation) };
    if (now.real === last.real && now.copy === last.copy) continue;

    const isUsersChange = now.real !== last.real;
    const files = contentsOf(isUsersChange ? real : copy, operation);
    for (const [name, text] of isUsersChange ? [] : [...files]) {
      const plain = plainPartOf(name, text, real.text(name));
      if (plain === undefined) files.delete(name);
      else files.set(name, plain);
      ids.push(...text.split('\n').filter(isObjectId));
    }
    steps.push(async () => {
      const target = isUsersChange ? 'copy' : 'real';
      await put({ real, copy }[target], operation, files);
      seen.files[key] = { ...now, [target]: stampOf({ real, copy }[target], operation) };
    });
  }

  // A message may have a line that only looks like an id.
  const found = ids.length > 0 ? await copy.lines(['cat-file', '--batch-check=%(objectname)'], ids) : [];
  return {
    objects: found.filter(isObjectId),
    async apply() {
      for (const step of steps) await step();
    },
  };
}
