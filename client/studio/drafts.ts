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
