// A layer is the roles of some folders of equal rank, kept current at the cost of one `stat` for each path.
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { causeOf, readText, type Stamp, stampOf } from './files.ts';
import { flocksRole, type LoadedRole, markdownRole } from './role.ts';
import { type Refusal, type RoleFile, walk } from './walk.ts';

export type Outcome = LoadedRole | Refusal;

/** Gives the same array, and the same object for a file, for as long as they read the same. */
export type Layer = () => readonly Outcome[];

function readPrompt(path: string): string {
  try {
    return existsSync(path) ? readText(path) : '';
  } catch (error) {
    throw new Error(`its prompt.md cannot be read: ${causeOf(error)}`);
  }
}

function load({ file, promptFile }: RoleFile): Outcome {
  try {
    const text = readText(file);
    return promptFile ? flocksRole(file, text, readPrompt(promptFile)) : markdownRole(file, text);
  } catch (error) {
    return { file, reason: causeOf(error) };
  }
}

export const sameItems = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((item, index) => item === b[index]);

export function createLayer(folders: readonly string[], { dotFolders = false } = {}): Layer {
  let stamps: Map<string, Stamp> | undefined;
  let outcomes: readonly Outcome[] = [];
  let checked = false;

  function hasChanged(): boolean {
    for (const [path, stamp] of stamps ?? []) if (stampOf(path) !== stamp) return true;
    return !stamps;
  }

  function reload(): void {
    const now = walk(folders, dotFolders);
    const before = new Map(outcomes.map((outcome) => [outcome.file, outcome]));
    const unchanged = (path?: string) => !path || stamps?.get(path) === now.stamps.get(path);
    const next = now.found.map((found) => {
      const old = before.get(found.file);
      if (old && !('reason' in found) && unchanged(found.file) && unchanged(found.promptFile)) return old;
      const outcome = 'reason' in found ? found : load(found);
      return old && isDeepStrictEqual(old, outcome) ? old : outcome;
    });
    stamps = now.stamps;
    if (!sameItems(next, outcomes)) outcomes = next;
  }

  return () => {
    if (checked) return outcomes;
    if (hasChanged()) reload();
    // One check serves until the running callback ends. No news of a change can arrive sooner.
    checked = true;
    process.nextTick(() => {
      checked = false;
    });
    return outcomes;
  };
}
