// The signs that a change during a command may be a person's. A person changes a few files at a time, at any moment,
// whereas a command changes them while it writes, or as it starts or ends.
import type { Stats } from 'node:fs';
import type { WroteBetween } from '../../../platform/processes/write-counters.ts';
import type { Found } from '../snapshot/compare.ts';
import type { Window } from '../windows.ts';

/** So short a command made the changes that it names. Reading the counters would slow it down. */
const INSTANT_MS = 150;
/** Where there are no counters, a change during a longer command may well be a person's. */
const BRIEF_MS = 3000;
/** What happens this close to a command's start or end is hardly a coincidence. */
const EDGE_MS = 300;
const MOMENT_MS = 100;
/** A person saves at most this many files within `AROUND_MS` of a moment. */
const FEW_FILES = 3;
const AROUND_MS = 1000;
/** Commands that write in so many of the moments around a change could have met a person's save by chance. */
const BUSY_MOMENTS = 3;

const lengthOf = ({ began = 0, ended = Date.now() }: Window): number => ended - began;

/** `found` are all the changes of a snapshot, and `jobs` the commands that may have made them. */
export function signsOfOthers(found: Found[], jobs: Window[], wrote: WroteBetween): (change: Found) => boolean {
  const since = Math.min(...jobs.map(({ opened }) => opened));
  const oldBlobs = new Set(found.map(({ before }) => before?.blob));
  const isBrief = jobs.some((job) => lengthOf(job) < BRIEF_MS);
  const isInstant = jobs.every((job) => lengthOf(job) < INSTANT_MS);
  const isNamed = ({ path, event }: Found): boolean => jobs.some(({ names }) => names?.(event?.path ?? path));
  const runs = jobs.map(({ ran, began = 0, ended = Infinity }) => ({ started: began, exited: ended, ...ran }));
  const isAtEdge = (time: number): boolean =>
    runs.some(({ started, exited }) => Math.min(Math.abs(time - started), Math.abs(time - exited)) < EDGE_MS);
  const wereBusy = (time: number) =>
    runs.some(({ started, exited }) => started < time && time < exited) && wrote('disk', time);

  /** A file that is copied or unpacked may keep the time of its original. */
  const writtenAt = ({ mtimeMs, birthtimeMs, ctimeMs }: Stats): number =>
    [mtimeMs, birthtimeMs].find((time) => time >= since) ?? ctimeMs;
  const times = found.flatMap(({ stats, event }) => (stats ? writtenAt(stats) : (event?.time ?? [])));

  /** Whether few files changed around then, while the commands kept writing elsewhere, as a build does. */
  function mayBeCoincidence(time: number): boolean {
    if (isAtEdge(time)) return false;
    const near: number[] = [];
    for (const other of times) if (Math.abs(other - time) <= AROUND_MS && near.push(other) > FEW_FILES) return false;
    let busyMoments = 0;
    for (let moment = time - AROUND_MS; moment <= time + AROUND_MS; moment += MOMENT_MS)
      if (near.every((other) => Math.abs(other - moment) > MOMENT_MS) && wereBusy(moment)) busyMoments++;
    return busyMoments >= BUSY_MOMENTS;
  }

  /** Whether the commands were writing to a file when this one got its bytes. */
  function wereWriting({ before, isAppended }: Found, stats: Stats): boolean | undefined {
    const time = writtenAt(stats);
    const dirtiedPage = wrote('disk', time);
    if (dirtiedPage !== false) return dirtiedPage;
    // A page that is dirty already is not counted again, so a write to it shows only among all writes.
    const isNew = !before || stats.birthtimeMs >= since;
    const mayHaveDirtyPage = isNew ? wrote('disk', Math.max(stats.birthtimeMs, since), time) : isAppended;
    return mayHaveDirtyPage && wrote('anywhere', time);
  }

  function forWrite(change: Found, stats: Stats): boolean {
    // A longer command may name the very file that a person is working on, as a test run does.
    if (isInstant && isNamed(change)) return false;
    return !(wereWriting(change, stats) ?? isBrief) || mayBeCoincidence(writtenAt(stats));
  }

  /** A removal, a move or a chmod, none of which shows in the counters. */
  function forOtherChange(change: Found): boolean {
    const time = change.event?.time;
    if (isNamed(change)) return false;
    if (time === undefined) return !isBrief;
    if (isAtEdge(time)) return false;
    return !(wrote('disk', time - MOMENT_MS, time + MOMENT_MS) ?? isBrief) || mayBeCoincidence(time);
  }

  return (change) => {
    const { before, after, stats } = change;
    if (!stats?.isFile() || stats.size === 0 || before?.blob === after?.blob) return forOtherChange(change);
    const isMoved = stats.mtimeMs < since && oldBlobs.has(after?.blob);
    return isMoved ? forOtherChange(change) : forWrite(change, stats);
  };
}
