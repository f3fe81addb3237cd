// Unsaved text. It stays in the browser, one key a file, until it is saved or discarded.
import type { DefinitionKindName } from '../../shared/api/library/studio.ts';
import { ownKey } from '../session/own-key.ts';
import { createStore } from '../ui/store.ts';

export interface Draft {
  kind: DefinitionKindName | 'memory';
  workspace: string;
  text: string;
  /** Of the file that the text began from, if there was one. */
  version?: string;
}

const PREFIX = ownKey('studio.');

const read = (): Record<string, Draft> =>
  Object.fromEntries(
    Object.entries(localStorage)
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([key, value]) => [key.slice(PREFIX.length), JSON.parse(value)]),
  );

/** By the file's path or, for a new file, by a name of their own. */
export const drafts = createStore({ byFile: read() });
addEventListener('storage', ({ key }) => key?.startsWith(PREFIX) && drafts.set({ byFile: read() }));

/** Without a draft, forgets the one that the file has. */
export function keepDraft(file: string, draft?: Draft): void {
  const { [file]: _, ...others } = drafts.get().byFile;
  drafts.set({ byFile: draft ? { ...others, [file]: draft } : others });
  if (draft) localStorage.setItem(PREFIX + file, JSON.stringify(draft));
  else localStorage.removeItem(PREFIX + file);
}

/** Gives the name of a draft for a new file. One that is still the same as `draft` serves again. */
export function newDraft(draft: Draft): string {
  const isSame = ([, other]: [string, Draft]): boolean => JSON.stringify(other) === JSON.stringify(draft);
  const [name = `new-${Date.now()}`] = Object.entries(drafts.get().byFile).find(isSame) ?? [];
  keepDraft(name, draft);
  return name;
}

/** Once `text` is saved, its draft goes. Whatever was typed in the meantime stays, as a draft of the saved file. */
export function settleDraft(file: string, text: string, saved: { file: string; version: string }): void {
  const latest = drafts.get().byFile[file];
  keepDraft(file);
  if (latest && latest.text !== text) keepDraft(saved.file, { ...latest, version: saved.version });
}
