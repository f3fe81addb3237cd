// The one way in which tools change a file, so that nobody's work is overwritten unseen.

import { clip } from '../../../shared/util/text.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { REDACTED, redact } from '../../platform/secrets/secrets.ts';
import { writeBytes } from './disk.ts';
import type { Author, FileMemory } from './file-memory.ts';
import { type Place, requireWorkspace } from './paths.ts';
import { isSensitive } from './sensitive.ts';
import { encode, MAX_FILE_BYTES, readText, tooLarge, withoutMark } from './text-files.ts';
import { jsdiff } from './unified-diff.ts';

const DIFF_LINES = 40;

interface Change extends Place {
  author: Author & { workspace: string; signal: AbortSignal };
  /** The new text takes the place of all the old, so the agent must have seen all of that. */
  replaces: boolean;
  /** The new text, given the old one if there is such a file. */
  apply(text: string | undefined): string;
}

function shortDiff(before: string, after: string): string {
  const patch = jsdiff().structuredPatch('', '', before, after, '', '', { context: 1, maxEditLength: 500 });
  if (!patch) return '(too many changes to show)';
  const lines = patch.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart} @@`, ...hunk.lines]);
  const shown = lines.slice(0, DIFF_LINES).map((line) => clip(line, 200));
  return [...shown, ...(lines.length > DIFF_LINES ? ['(and more)'] : [])].join('\n');
}

const markersIn = (text: string): number => text.split(REDACTED).length - 1;

/** Returns a function that makes a change, and resolves to whether the file is new. */
export function createFileChanger(memory: FileMemory, secrets: () => readonly string[]) {
  const withLock = keyedMutex();

  function conflict({ file, name, author }: Change, seen: string, now: string | undefined): Error {
    const stranger = 'someone outside Muster or a command';
    if (now === undefined) {
      memory.forget(file, author);
      return new Error(
        `Nothing was written: ${name} was deleted or moved by ${stranger} since you last saw it. If it should exist, call write_file to create it.`,
      );
    }
    const other = memory.authorOf(file, now);
    const isTeammate = other?.conversation === author.conversation;
    const who = other ? (isTeammate ? other.agent : 'an agent in another conversation') : stranger;
    const diff = isSensitive(name) ? '(not shown)' : shortDiff(redact(seen, secrets()), redact(now, secrets()));
    return new Error(
      `Nothing was written: ${name} was changed by ${who} since you last saw it. Read it again, then make your change on top of this one:\n${diff}`,
    );
  }

  async function checkAndWrite(change: Change): Promise<boolean> {
    const { file, name, author, replaces } = change;
    // It may have gone while the call waited for approval or for the lock.
    requireWorkspace(author.workspace);
    const old = readText(file, name);
    const view = memory.viewOf(file, author);
    const knowsAll = !old || view?.known === Infinity;
    if (view && view.text !== old?.text) throw conflict(change, view.text, old?.text);
    if (replaces && !knowsAll) {
      throw new Error(
        `Nothing was written: ${name} already exists. Read all of it with read_file before you replace it, or use edit_file.`,
      );
    }

    const given = { text: change.apply(old?.text), encoding: old?.encoding ?? 'UTF-8' };
    const { text, encoding } = replaces || given.encoding === 'UTF-8' ? withoutMark(given) : given;
    const bytes = encode(text, encoding);
    if (bytes.length > MAX_FILE_BYTES) throw tooLarge(`The new ${name}`);
    if (markersIn(text) > markersIn(old?.text ?? '')) {
      throw new Error(
        `Nothing was written: ${REDACTED} stands for a real secret, and ${name} would get the marker in its place. Leave it out, or use edit_file on the text around it.`,
      );
    }
    await writeBytes(file, bytes, () => {
      author.signal.throwIfAborted();
      // Only agents take the lock. Anyone else may have written while the new text went to disk.
      const now = readText(file, name)?.text;
      if (now !== old?.text) throw conflict(change, old?.text ?? '', now);
    });
    memory.wrote(file, author, text, knowsAll);
    return !old;
  }

  return (change: Change): Promise<boolean> => withLock(() => checkAndWrite(change), [change.file]);
}
