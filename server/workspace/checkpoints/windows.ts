// A window is the time for which a command runs. The changes that a snapshot finds are attributed to the windows
// that were open since the snapshot before it.
import { join } from 'node:path';
import { readJson, writeJson } from '../files/json-file.ts';
import { nameOf, nameSome, type Path } from '../files/paths.ts';
import type { Line } from './log.ts';
import type { Findings } from './snapshot.ts';

/** During a longer command, a changed file may well have been saved by a person. */
const BRIEF_MS = 3000;

export interface Window {
  conversation: string;
  epoch: number;
  /** When the snapshot before it began. */
  opened: number;
  /** The latest epoch that its command is known to have run in. */
  until?: number;
  /** The server that runs its command. A window that a crash left open has none. */
  server?: string;
  id?: string;
  background?: boolean;
  began?: number;
  ended?: number;
}

export const windowsFile = (directory: string): string => join(directory, 'windows.json');
export const loadWindows = (directory: string): Window[] => readJson(windowsFile(directory), []);
export const saveWindows = (directory: string, windows: readonly Window[]): Promise<void> =>
  writeJson(windowsFile(directory), windows);

const isBrief = ({ server, background, began = 0, ended = Date.now() }: Window): boolean =>
  server !== undefined && !background && ended - began < BRIEF_MS;

function describeLost(paths: readonly Path[]): string[] {
  const isHistory = (path: Path): boolean => /(^|\/)\.git\/logs\/HEAD$/.test(path);
  const files = paths.filter((path) => !isHistory(path));
  return [
    ...paths
      .filter(isHistory)
      .map((path) => `Commits or changes of branch in ${nameOf(path.slice(0, -'logs/HEAD'.length))} stay as they are.`),
    ...(files.length > 0 ? [`What is ignored or too large has no checkpoint, and changed: ${nameSome(files)}.`] : []),
  ];
}

/** The lines for each conversation's log. `windows` are oldest first, and `alone` says that no other workspace overlaps. */
export function attribute(
  windows: readonly Window[],
  { changes, lost }: Findings,
  alone: boolean,
): Map<string, Line[]> {
  const latest = new Map(windows.map((window) => [window.conversation, window]));
  const logs = new Map<string, Line[]>();
  for (const [conversation, { epoch, opened, until }] of latest) {
    const own = windows.filter((window) => window.conversation === conversation);
    const certain = alone && latest.size === 1 && own.some(isBrief);
    const when = { epoch, until };
    logs.set(conversation, [
      ...changes.map(({ movedIn, ...change }) => ({ ...when, ...change, at: opened, uncertain: movedIn || !certain })),
      ...describeLost(lost).map((sentence) => ({ ...when, lost: sentence })),
    ]);
  }
  return logs;
}
