import { FileText } from 'lucide-react';
import { flushSync } from 'react-dom';
import type { FileMatches } from '../../shared/api/files.ts';
import { asWord, bestFiles, typedFile } from '../../shared/client/file-mentions.ts';
import { readApi } from '../session/api.ts';
import { useAnswer } from '../session/use-api.ts';
import { folderName } from '../ui/format.ts';
import type { Attachments } from './attachments.ts';
import type { Completion } from './completions.tsx';
import type { Draft } from './draft.ts';

/** The server's list of a large folder may be a moment behind. */
const WHILE_IN_SIGHT = { everyMs: 1500, staleness: () => () => document.hasFocus() };

/** The files that an `@…` before the caret may mean. `routeFor` gives the route that completes what is typed. */
export function useFileCompletions(
  draft: Draft,
  attachments: Attachments,
  routeFor: (query: string) => string,
): Completion[] {
  const field = draft.field.current;
  const caret = field?.value === draft.text ? field.selectionStart : draft.text.length;
  const typed = typedFile(draft.text.slice(0, caret));
  const route = typed === undefined ? undefined : routeFor(typed);
  const { body } = useAnswer(route, { read: () => readApi<FileMatches>(route ?? ''), refresh: WHILE_IN_SIGHT });
  if (typed === undefined || !body) return [];

  function pick(path: string): void {
    const before = `${draft.text.slice(0, caret - `@${typed}`.length)}${asWord(path)} `;
    flushSync(() => draft.change({ text: before + draft.text.slice(caret).replace(/^ /, '') }));
    field?.setSelectionRange(before.length, before.length);
    attachments.addPath(path);
  }
  // The answer may be to fewer letters than there are by now, and Enter must not pick a file that no longer fits.
  return bestFiles(typed, body.paths).map((path) => ({
    label: folderName(path),
    hint: path.slice(0, path.lastIndexOf('/') + 1),
    icon: <FileText />,
    pick: () => pick(path),
  }));
}
