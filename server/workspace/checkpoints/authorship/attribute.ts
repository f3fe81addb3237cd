// Decides whose a change is. The system does not record who wrote a file, so a change during a command is the team's
// unless there is a sign of someone else.
import { statfsSync } from 'node:fs';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { isOlderThan } from '../../files/entries.ts';
import { nameOf, nameSome, type Path } from '../../files/paths.ts';
import type { Line } from '../log.ts';
import type { Found } from '../snapshot/compare.ts';
import type { Window } from '../windows.ts';
import type { Reflog, Switches } from './reflog.ts';
import { readWriteCounters, SAMPLE_MS, type WroteBetween } from './write-counters.ts';

/** Where there are no counters, a file that is written during a longer command may well have been saved by a person. */
const BRIEF_MS = 3000;
/** Ext, XFS, Btrfs and overlays, whose writes all show in the `disk` counter. */
const COUNTS_PAGES = [0xef53, 0x58465342, 0x9123683e, 0x794c7630];

export interface Circumstances {
  tree: string;
  /** The commands that were running, oldest first. */
  windows: readonly Window[];
  /** This server's id. It has counters only for its own commands. */
  server: string;
  /** No workspace that overlaps this one was worked in. */
  isAlone: boolean;
  reflog: Reflog;
  switches?: Switches;
}

const lengthOf = ({ began = 0, ended = Date.now() }: Window): number => ended - began;

/** A server or a watcher writes because someone saved a file, so its writes say nothing about who did that. */
const isJob = ({ server, background, finished }: Window): boolean =>
  server !== undefined && (!background || !!finished);

function countersFor({ tree, windows, server }: Circumstances): WroteBetween {
  const isOurs = windows.every((window) => window.server === server);
  if (!isOurs || windows.every((window) => lengthOf(window) < SAMPLE_MS / 2)) return () => undefined;
  const wrote = readWriteCounters();
  const countsPages = COUNTS_PAGES.includes(unlessFails(() => statfsSync(tree).type) ?? 0);
  return (counter, from, to) => wrote(countsPages ? counter : 'anywhere', from, to);
}

/** Whether the file got new bytes that the commands may not have written. */
function isWrittenByOthers({ before, after, stats, isAppended }: Found, jobs: Window[], wrote: WroteBetween): boolean {
  const since = Math.min(...jobs.map(({ opened }) => opened));
  // To take back a removal, a move or a chmod loses nobody's text.
  if (!stats?.isFile() || stats.size === 0 || stats.mtimeMs < since || before?.blob === after?.blob) return false;
  // A page that is dirty already is not counted again, so an append may show only among all writes.
  const byTeam = isAppended ? wrote('anywhere', stats.mtimeMs) : undefined;
  const verdict = byTeam ? wrote('disk', since, stats.mtimeMs) : wrote('disk', stats.mtimeMs);
  return !(verdict ?? jobs.some((job) => lengthOf(job) < BRIEF_MS));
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

/** The lines for each conversation's log. */
export async function attribute(found: Found[], lost: Path[], at: Circumstances): Promise<Map<string, Line[]>> {
  const { windows, switches } = at;
  const wrote = countersFor(at);
  const isUsersGit =
    switches && (windows.every(({ hasOwnGit }) => hasOwnGit) || wrote('anywhere', switches.writtenAt) === false);
  const checkedOut = isUsersGit ? await at.reflog.filesOf(switches) : undefined;
  const changes = found.filter(({ path, after }) => !checkedOut?.get(path)?.includes(after?.blob));

  const latest = new Map(windows.map((window) => [window.conversation, window]));
  const jobs = at.isAlone && latest.size === 1 ? windows.filter(isJob) : [];
  const since = Math.min(...windows.map(({ opened }) => opened));
  const oldBlobs = new Set(found.map(({ before }) => before?.blob));
  /** It is older than the command and has no checkpoint from its old place, so it may be the only copy of something. */
  const isMovedIn = ({ before, after, stats }: Found): boolean =>
    !before && stats !== null && isOlderThan(stats, since) && !oldBlobs.has(after?.blob);
  const isUncertain = (change: Found): boolean =>
    jobs.length === 0 || checkedOut?.has(change.path) || isMovedIn(change) || isWrittenByOthers(change, jobs, wrote);
  const judged = changes.map((change) => {
    const { path, before, after } = change;
    return { path, before, after, uncertain: isUncertain(change) };
  });

  const logs = new Map<string, Line[]>();
  for (const [conversation, { epoch, opened, until }] of latest)
    logs.set(conversation, [
      ...judged.map((change) => ({ epoch, until, ...change, at: opened })),
      ...describeLost(lost).map((sentence) => ({ epoch, until, lost: sentence })),
    ]);
  return logs;
}
