import { setImmediate as breathe } from 'node:timers/promises';
import { messageOf } from '../../../../shared/util/text.ts';
import { nameOf, type Path, readEntry } from '../../files/entries.ts';
import { isSame, MAX_KEPT_BYTES, type Version, versionOf } from '../../git/blobs.ts';
import type { Change, Line } from '../log.ts';

/** A file that a conversation has changed. */
export interface Step {
  path: Path;
  /** From before its changes. */
  original: Version;
  current: Version;
  /** Going back to the original may take away someone else's work. */
  contested: boolean;
  /** Muster itself wrote every one of its changes, so the difference holds nothing of anyone else's. */
  certain: boolean;
  /** When its changes began. */
  since: number;
}

export interface Plan {
  steps: Step[];
  unrestorable: string[];
}

export const cannotRestore = (path: Path, error: unknown): string =>
  `${nameOf(path)} cannot be restored: ${messageOf(error)}.`;

/** The step that takes back one file's changes, unless they come to nothing. */
function stepFor(lines: Change[], from: number, current: Version): Step | undefined {
  // An announced write ended as whatever was found next, by whoever's hand.
  const changes = lines
    .map((line, index) => {
      const next = lines[index + 1];
      return line.after === undefined ? { ...line, after: next ? next.before : current, uncertain: true } : line;
    })
    .filter(({ before, after = null }) => !isSame(before, after));
  const [first] = changes;
  if (!first) return undefined;

  const original = first.before;
  let left = original;
  let contested = false;
  for (const { before, after = null, uncertain = false, epoch } of changes) {
    // Once a file is as it was, nobody's earlier work in it is at stake.
    contested = !isSame(before, original) && (contested || !isSame(before, left));
    contested ||= uncertain || epoch < from;
    left = after;
  }
  if (isSame(original, left) || isSame(original, current)) return undefined;
  contested ||= !isSame(left, current);
  const certain = !contested && changes.every(({ uncertain }) => uncertain === undefined);
  return { path: first.path, original, current, contested, certain, since: first.at };
}

/** How to take back the changes in `lines` from epoch `from` on, given the files in `root` as they are now. */
export async function planRewind(root: string, lines: readonly Line[], from: number): Promise<Plan> {
  const byPath = new Map<Path, Change[]>();
  const unrestorable = new Set<string>();
  for (const line of lines) {
    if ((line.until ?? line.epoch) < from) continue;
    if ('lost' in line) unrestorable.add(line.lost);
    else byPath.get(line.path)?.push(line) ?? byPath.set(line.path, [line]);
  }

  const steps: Step[] = [];
  for (const path of [...byPath.keys()].sort()) {
    try {
      const step = stepFor(byPath.get(path) ?? [], from, versionOf(readEntry(root, path, MAX_KEPT_BYTES)));
      if (step) steps.push(step);
    } catch (error) {
      unrestorable.add(cannotRestore(path, error));
    }
    await breathe();
  }
  return { steps, unrestorable: [...unrestorable] };
}
