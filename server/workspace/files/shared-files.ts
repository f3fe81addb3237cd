// The one way in which tools change a file, so that nobody's work is overwritten unseen.

import { clip } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { REDACTED, redact } from '../../platform/secrets/secrets.ts';
import { writeBytes } from './disk.ts';
import { type Author, type FileMemory, isSameAuthor } from './file-memory.ts';
import { type Place, requireWorkspace } from './paths.ts';
import { isSensitive } from './sensitive.ts';
import { BOM, decode, encode, MAX_FILE_BYTES, readText, tooLarge } from './text/text-files.ts';
import { jsdiff } from './unified-diff.ts';

const DIFF_LINES = 40;

interface Change extends Place {
  author: Author & { workspace: string; signal: AbortSignal };
  /** The new text takes the place of all the old, so the agent must have seen all of that. */
  replaces: boolean;
  /** The new text, given the old one if there is such a file. */
  apply(text: string | undefined): string;
  /** Whether the change can be made to `now` and touch only what the agent knows, though it last saw `seen`. */
  sparesUnseen?(seen: string, now: string): boolean;
}

export interface Changed {
  /** The text that was there, unless the file is new. */
  old?: string;
  /** What else had changed in the file, as a sentence and a diff for the agent. */
  news?: string;
}

function shortDiff(before: string, after: string): string {
  const patch = jsdiff().structuredPatch('', '', before, after, '', '', { context: 1, maxEditLength: 500 });
  if (!patch) return '(too many changes to show)';
  const lines = patch.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart} @@`, ...hunk.lines]);
  const shown = lines.slice(0, DIFF_LINES).map((line) => clip(line, 200));
  return [...shown, ...(lines.length > DIFF_LINES ? ['(and more)'] : [])].join('\n');
}

const markersIn = (text: string): number => text.split(REDACTED).length - 1;

const STRANGER = 'someone outside Muster or a command';

type OnWritten = (file: string, before: Buffer | undefined, after: Buffer) => void;

/** Returns a function that makes a change. */
export function createFileChanger(memory: FileMemory, secrets: () => readonly string[], onWritten: OnWritten) {
  const withLock = keyedMutex();

  const diffOf = (name: string, seen: string, now: string): string =>
    isSensitive(name) ? '(not shown)' : shortDiff(redact(seen, secrets()), redact(now, secrets()));

  function otherAgentBehind({ file, author }: Change, now: string): string | undefined {
    const other = memory.authorOf(file, now);
    if (!other || isSameAuthor(other, author)) return undefined;
    return other.conversation === author.conversation ? other.agent : 'an agent in another conversation';
  }

  function conflict(change: Change, seen: string, now: string | undefined): Error {
    const { file, name, author } = change;
    if (now === undefined) {
      memory.forget(file, author);
      return new Error(
        `Nothing was written: ${name} was deleted or moved by ${STRANGER} since you last saw it. If it should exist, call write_file to create it.`,
      );
    }
    return new Error(
      `Nothing was written: ${name} was changed by ${otherAgentBehind(change, now) ?? STRANGER} since you last saw it. Read it again, then make your change on top of this one:\n${diffOf(name, seen, now)}`,
    );
  }

  /**
   * Nothing tells the agent's own `sed` or formatter from the user's editor. So an edit goes ahead if it leaves what
   * they did as it is, and the agent is told of that once. Another agent in the same file is always a reason to look.
   */
  function passOrConflict(change: Change, seen: string, now: string | undefined): string | undefined {
    if (now === undefined || otherAgentBehind(change, now) || !change.sparesUnseen?.(seen, now))
      throw conflict(change, seen, now);
    if (memory.authorOf(change.file, now)) return undefined;
    return `It had also been changed by ${STRANGER}, and that is kept:\n${diffOf(change.name, seen, now)}`;
  }

  async function checkAndWrite(change: Change): Promise<Changed> {
    const { file, name, author, replaces } = change;
    // It may have gone while the call waited for approval or for the lock.
    requireWorkspace(author.workspace);
    const view = memory.viewOf(file, author);
    const old = readText(file, name, view?.assumedEncoding);
    const knowsAll = !old || view?.known === Infinity;
    const isStale = view && view.text !== old?.text;
    const news = isStale ? passOrConflict(change, view.text, old?.text) : undefined;
    if (replaces && !knowsAll) {
      throw new Error(
        `Nothing was written: ${name} already exists. Read all of it with read_file before you replace it, even if you did in an earlier turn, or use edit_file.`,
      );
    }

    const given = change.apply(old?.text);
    // The file has its byte order mark already.
    const bytes = encode(replaces && old?.hasMark && given.startsWith(BOM) ? given.slice(1) : given, old);
    if (bytes.length > MAX_FILE_BYTES) throw tooLarge(`The new ${name}`);
    const encoding = old?.encoding ?? 'UTF-8';
    const { text = given, assumedEncoding } = decode(bytes, encoding) ?? {};
    if (markersIn(text) > markersIn(old?.text ?? '')) {
      throw new Error(
        `Nothing was written: ${REDACTED} stands for a real secret, and ${name} would get the marker in its place. Leave it out, or use edit_file on the text around it.`,
      );
    }
    await writeBytes(file, bytes, () => {
      author.signal.throwIfAborted();
      // Only agents take the lock. Anyone else may have written while the new text went to disk.
      const now = readText(file, name, encoding)?.text;
      if (now !== old?.text) throw conflict(change, old?.text ?? '', now);
    });
    onWritten(file, old?.bytes, bytes);
    // The agent's next call may have been written before it saw the news, so it is still judged by the older text.
    const seen = isStale ? (unlessFails(() => change.apply(view.text)) ?? view.text) : text;
    memory.wrote(file, author, text, { text: seen, assumedEncoding }, knowsAll);
    return { old: old?.text, news };
  }

  return (change: Change): Promise<Changed> => withLock(() => checkAndWrite(change), [change.file]);
}
