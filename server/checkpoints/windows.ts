// While a command runs, a window is open. What a snapshot finds belongs to the windows that were open since the last one.
import { nameOf, type Path } from './entries.ts';
import type { Line } from './log.ts';
import type { Findings } from './snapshot.ts';

/** A person may well save a file during a command that takes longer. */
const BRIEF_MS = 3000;
const MAX_NAMED = 20;

export interface Window {
  conversation: string;
  epoch: number;
  /** When the snapshot before it began. */
  opened: number;
  /** A window that a crash left open has none. */
  run?: { began: number; ended?: number; background: boolean; latestEpoch(): number };
}

const isBrief = ({ run }: Window): boolean =>
  run !== undefined && !run.background && (run.ended ?? Date.now()) - run.began < BRIEF_MS;

export function nameSome(paths: readonly Path[]): string {
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : '';
  return paths.slice(0, MAX_NAMED).map(nameOf).join(', ') + more;
}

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
  for (const [conversation, { epoch, opened, run }] of latest) {
    const own = windows.filter((window) => window.conversation === conversation);
    const certain = alone && latest.size === 1 && own.some(isBrief);
    const when = { epoch, until: run?.latestEpoch() };
    logs.set(conversation, [
      ...changes.map(({ foreign, ...change }) => ({ ...when, ...change, at: opened, uncertain: foreign || !certain })),
      ...describeLost(lost).map((sentence) => ({ ...when, lost: sentence })),
    ]);
  }
  return logs;
}
