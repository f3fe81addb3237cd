// What each agent last saw of each file. Forgetting is always safe: it only makes an agent read the file again.
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';

/** In UTF-16 units, for all conversations together. */
const CAPACITY = 32 * 1024 * 1024;
const VIEW_OVERHEAD = 1024;
/** It outlasts an idle conversation's stay in memory, since a person often takes minutes to write again. */
const KEPT_MS = 60 * 60_000;

export interface Author {
  conversation: string;
  agent: string;
}

interface Seen {
  text: string;
  /**
   * It is kept, because a new guess after an edit could differ, and the agent may have named it. An encoding that the
   * bytes proved is not kept: once they no longer do, the file has been converted.
   */
  assumedEncoding?: string;
}

interface View extends Author, Seen {
  /** How far from its start the agent knows the text without a gap; infinite once it knows all of it. */
  known: number;
}

interface Remembered {
  views: View[];
  lastWrite?: Author & { digest: string };
}

const digestOf = (text: string): string => createHash('sha256').update(text).digest('base64');
export const isSameAuthor = (a: Author, b: Author): boolean => a.agent === b.agent && a.conversation === b.conversation;
const sizeOf = ({ views }: Remembered): number => views.reduce((sum, { text }) => sum + text.length + VIEW_OVERHEAD, 0);

export type FileMemory = ReturnType<typeof createFileMemory>;

export function createFileMemory() {
  const files = new LRUCache<string, Remembered>({
    maxSize: CAPACITY,
    sizeCalculation: sizeOf,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  function drop(file: string, isUnwanted: (view: View) => boolean): void {
    const { views = [], lastWrite } = files.peek(file) ?? {};
    if (views.every(isUnwanted)) files.delete(file);
    else if (views.some(isUnwanted)) files.set(file, { views: views.filter((view) => !isUnwanted(view)), lastWrite });
  }

  function remember(file: string, view: View, lastWrite = files.peek(file)?.lastWrite): void {
    const others = files.peek(file)?.views.filter((other) => !isSameAuthor(other, view)) ?? [];
    files.set(file, { views: [...others, view], lastWrite });
  }

  const viewOf = (file: string, who: Author): View | undefined =>
    files.peek(file)?.views.find((view) => isSameAuthor(view, who));

  return {
    viewOf,

    /** Notes that an agent was shown the part of `text` between `from` and `to`. */
    read(
      file: string,
      { conversation, agent }: Author,
      { text, assumedEncoding }: Seen,
      from: number,
      to: number,
    ): void {
      const view = viewOf(file, { conversation, agent });
      const known = view?.text === text ? view.known : 0;
      remember(file, {
        conversation,
        agent,
        text,
        assumedEncoding,
        known: from <= known ? Math.max(known, to) : known,
      });
    },

    /** Notes that an agent left `text` in the file. What it has `seen` lacks any changes of others that it has not read. */
    wrote(file: string, { conversation, agent }: Author, text: string, seen: Seen, knowsAll: boolean): void {
      const view = { conversation, agent, ...seen, known: knowsAll ? Infinity : 0 };
      remember(file, view, { conversation, agent, digest: digestOf(text) });
    },

    /** The agent whose write left `file` holding `text`, if one did. */
    authorOf(file: string, text: string): Author | undefined {
      const write = files.peek(file)?.lastWrite;
      return write?.digest === digestOf(text) ? write : undefined;
    },

    forget: (file: string, who: Author): void => drop(file, (view) => isSameAuthor(view, who)),

    forgetAll(conversation: string): void {
      for (const file of [...files.keys()]) drop(file, (view) => view.conversation === conversation);
    },
  };
}
