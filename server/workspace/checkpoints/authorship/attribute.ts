// Decides whose a change is. The system does not record who wrote a file, so a change during a command is the team's
// unless there is a sign of someone else.

import { COUNTED_WITHIN_MS, readWriteCounters, type WroteBetween } from '../../../platform/processes/write-counters.ts';
import { isOlderThan } from '../../files/entries.ts';
import { nameOf, nameSome, type Path } from '../../files/paths.ts';
import { TICK_MS } from '../../files/stamps.ts';
import type { Line } from '../log.ts';
import type { Found } from '../snapshot/compare.ts';
import type { Window } from '../windows.ts';
import type { CheckedOut, Reflog, Switches } from './reflog.ts';
import { signsOfOthers } from './signs.ts';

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

/** A server or a watcher writes because someone saved a file, so its writes say nothing about who did that. */
const isJob = ({ server, background, finished }: Window): boolean =>
  server !== undefined && (!background || !!finished);

const countersFor = ({ tree, windows, server }: Circumstances): WroteBetween =>
  windows.every((window) => window.server === server) ? readWriteCounters(tree) : () => undefined;

/** Whether the commands made the switches that the user's repository has logged. Undefined if that is not known. */
function haveSwitched(windows: readonly Window[], { writtenAt }: Switches, wrote: WroteBetween): boolean | undefined {
  if (windows.every(({ hasOwnGit }) => hasOwnGit)) return false;
  return wrote('anywhere', writtenAt) && wrote('disk', writtenAt - COUNTED_WITHIN_MS, writtenAt);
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

/** The agent whose command made a change, unless those of several were running. A server seldom writes source files. */
function agentAmong(windows: readonly Window[]): string | undefined {
  const jobs = windows.filter(isJob);
  const agents = new Set((jobs.length > 0 ? jobs : windows).map(({ agent }) => agent));
  return agents.size === 1 ? [...agents][0] : undefined;
}

/** The lines for each conversation's log. */
export async function attribute(found: Found[], lost: Path[], at: Circumstances): Promise<Map<string, Line[]>> {
  const { windows, switches } = at;
  const wrote = countersFor(at);
  const isTeamsGit = switches && haveSwitched(windows, switches, wrote);
  const checkedOut = switches && !isTeamsGit ? await at.reflog.filesOf(switches) : (new Map() as CheckedOut);
  const isByUsersGit = ({ path, after }: Found): boolean =>
    isTeamsGit === false && checkedOut?.get(path)?.includes(after?.blob) === true;
  const changes = found.filter((change) => !isByUsersGit(change));

  const latest = new Map(windows.map((window) => [window.conversation, window]));
  const jobs = at.isAlone && latest.size === 1 ? windows.filter(isJob) : [];
  const since = Math.min(...windows.map(({ opened }) => opened));
  const oldBlobs = new Set(found.map(({ before }) => before?.blob));
  /** It may be the only copy of something that was moved in, or a change that a network reported late. */
  function predatesCommands({ before, after, stats }: Found): boolean {
    if (!stats || oldBlobs.has(after?.blob)) return false;
    return stats.ctimeMs < since - TICK_MS || (!before && isOlderThan(stats, since));
  }
  const mayBeOthers = signsOfOthers(found, jobs, wrote);
  const isUncertain = (change: Found): boolean =>
    jobs.length === 0 || !checkedOut || checkedOut.has(change.path) || predatesCommands(change) || mayBeOthers(change);
  const judged = changes.map((change) => {
    const { path, before, after } = change;
    return { path, before, after, uncertain: isUncertain(change) };
  });

  const logs = new Map<string, Line[]>();
  for (const [conversation, { epoch, opened, until }] of latest) {
    const agent = agentAmong(windows.filter((window) => window.conversation === conversation));
    logs.set(conversation, [
      ...judged.map((change) => ({ epoch, until, agent, ...change, at: opened })),
      ...describeLost(lost).map((sentence) => ({ epoch, until, lost: sentence })),
    ]);
  }
  return logs;
}
