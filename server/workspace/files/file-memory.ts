// What each agent last saw of each file. Forgetting is always safe: it only makes an agent read the file again.
import { createHash } from 'node:crypto';

/** In UTF-16 units, for all conversations together. */
const CAPACITY = 32 * 1024 * 1024;
const COST_OF_A_VIEW = 1024;

export interface Author {
  conversation: string;
  agent: string;
}

interface View extends Author {
  text: string;
  /** How far from its start the agent knows the text without a gap; infinite once it knows all of it. */
  known: number;
}

interface Remembered {
  views: View[];
  lastWrite?: Author & { digest: string };
}

const digestOf = (text: string): string => createHash('sha256').update(text).digest('base64');
const isSame = (a: Author, b: Author): boolean => a.agent === b.agent && a.conversation === b.conversation;
const costOf = (view: View): number => view.text.length + COST_OF_A_VIEW;

export type FileMemory = ReturnType<typeof createFileMemory>;

export function createFileMemory() {
  /** The file used longest ago comes first. */
  const files = new Map<string, Remembered>();
  let cost = 0;

  function drop(file: string, unwanted: (view: View) => boolean): void {
    const remembered = files.get(file);
    if (!remembered) return;
    for (const view of remembered.views) if (unwanted(view)) cost -= costOf(view);
    remembered.views = remembered.views.filter((view) => !unwanted(view));
    if (remembered.views.length === 0) files.delete(file);
  }

  function remember(file: string, { conversation, agent }: Author, text: string, known: number): Remembered {
    const view = { conversation, agent, text, known };
    const remembered = files.get(file) ?? { views: [] };
    drop(file, (other) => isSame(other, view));
    cost += costOf(view);
    files.delete(file);
    remembered.views.push(view);
    files.set(file, remembered);
    while (cost > CAPACITY) drop(files.keys().next().value as string, () => true);
    return remembered;
  }

  const viewOf = (file: string, who: Author): View | undefined =>
    files.get(file)?.views.find((view) => isSame(view, who));

  return {
    viewOf,

    /** Notes that an agent was shown the part of `text` between `from` and `to`. */
    read(file: string, who: Author, text: string, from: number, to: number): void {
      const view = viewOf(file, who);
      const known = view?.text === text ? view.known : 0;
      remember(file, who, text, from <= known ? Math.max(known, to) : known);
    },

    wrote(file: string, { conversation, agent }: Author, text: string, knowsAll: boolean): void {
      const remembered = remember(file, { conversation, agent }, text, knowsAll ? Infinity : 0);
      remembered.lastWrite = { conversation, agent, digest: digestOf(text) };
    },

    /** The agent whose write left `file` holding `text`, if one did. */
    authorOf(file: string, text: string): Author | undefined {
      const write = files.get(file)?.lastWrite;
      return write?.digest === digestOf(text) ? write : undefined;
    },

    forget: (file: string, who: Author): void => drop(file, (view) => isSame(view, who)),

    release(conversation: string): void {
      for (const file of files.keys()) drop(file, (view) => view.conversation === conversation);
    },
  };
}
