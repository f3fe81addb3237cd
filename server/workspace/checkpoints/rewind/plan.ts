import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { messageOf } from '../../../../shared/util/text.ts';
import { readEntry } from '../../files/entries.ts';
import { nameOf, type Path } from '../../files/paths.ts';
import { isSameVersion, MAX_STORED_BYTES, type Version, versionOf } from '../../git/blobs.ts';
import type { Change, Line } from '../log.ts';

/** A file that a conversation has changed. */
export interface Step {
  path: Path;
  /** The version from before the conversation's changes. */
  original: Version;
  current: Version;
  /** Going back to the original may take away someone else's work. */
  contested: boolean;
  /** Muster itself wrote every one of its changes, so the difference holds nothing of anyone else's. */
  certain: boolean;
  /** When its changes began. */
  since: number;
  /** Those that led from the original to the latest version, oldest first. */
  changes: Change[];
}

export interface Plan {
  steps: Step[];
  /** Sentences about changes that have no step. */
  unlisted: string[];
  ranCommands: boolean;
}

const OTHER_EFFECTS =
  'Whatever commands and MCP tools did beyond the files of the workspace stays, such as installs, requests and changes inside ignored folders.';

/** Sentences about all that a rewind leaves. */
export const unrestorableIn = ({ unlisted, ranCommands }: Plan): string[] =>
  ranCommands ? [OTHER_EFFECTS, ...unlisted] : unlisted;

export const cannotRestore = (path: Path, error: unknown): string =>
  `${nameOf(path)} cannot be restored: ${messageOf(error)}.`;

/** The step that undoes one file's changes, unless they cancel out. */
function stepFor(lines: Change[], from: number, current: Version): Step | undefined {
  // A line with no `after` is taken to have ended as the version that was found next, whoever wrote that.
  const changes = lines
    .map((line, index) => {
      const next = lines[index + 1];
      return line.after === undefined ? { ...line, after: next ? next.before : current, uncertain: true } : line;
    })
    .filter(({ before, after = null }) => !isSameVersion(before, after));
  const [first] = changes;
  if (!first) return undefined;

  const original = first.before;
  let latest = original;
  let contested = false;
  for (const { before, after = null, uncertain = false, epoch } of changes) {
    const changedByOthers = !isSameVersion(before, latest);
    // Once a file is back at its original, nobody's earlier work in it is at stake.
    if (isSameVersion(before, original)) contested = false;
    else contested ||= changedByOthers;
    contested ||= uncertain || epoch < from;
    latest = after;
  }
  if (isSameVersion(original, latest) || isSameVersion(original, current)) return undefined;
  contested ||= !isSameVersion(latest, current);
  const certain = !contested && changes.every(({ uncertain }) => uncertain === undefined);
  const inEffect = changes.slice(changes.findLastIndex(({ before }) => isSameVersion(before, original)));
  return { path: first.path, original, current, contested, certain, since: first.at, changes: inEffect };
}

/** How to undo the changes in `lines` from epoch `from` on, given the files in `root` as they are now. */
export async function planRewind(root: string, lines: readonly Line[], from: number): Promise<Plan> {
  const byPath = new Map<Path, Change[]>();
  const unlisted = new Set<string>();
  let ranCommands = false;
  for (const line of lines) {
    if ((line.until ?? line.epoch) < from) continue;
    if ('ranCommand' in line) ranCommands = true;
    else if ('lost' in line) unlisted.add(line.lost);
    else if (byPath.has(line.path)) byPath.get(line.path)?.push(line);
    else byPath.set(line.path, [line]);
  }

  const steps: Step[] = [];
  for (const path of [...byPath.keys()].sort()) {
    try {
      const step = stepFor(byPath.get(path) ?? [], from, versionOf(readEntry(root, path, MAX_STORED_BYTES)));
      if (step) steps.push(step);
    } catch (error) {
      unlisted.add(cannotRestore(path, error));
    }
    await yieldToEventLoop();
  }
  return { steps, unlisted: [...unlisted], ranCommands };
}
