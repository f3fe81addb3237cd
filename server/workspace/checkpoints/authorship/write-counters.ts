// Linux counts the bytes that each process writes, and adds a child's count to its parent's when it ends. The sum over
// everything that this server has started tells whether any of it wrote at the moment that a file changed.
import { readdirSync, readFileSync } from 'node:fs';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';

export const SAMPLE_MS = 100;
/** A sample takes about a millisecond, so they come more and more rarely as the latest command grows old. */
const MIN_PAUSE_MS = 25;
const MAX_PAUSE_MS = 1000;
const PAUSE_PER_AGE = 1 / 1000;
/** A file's time is rounded down, and is set before the bytes are counted. */
const COUNTED_WITHIN_MS = 40;
const MAX_SPANS = 20_000;

/** `anywhere` includes pipes and sockets. `disk` counts each page of a file when it first becomes dirty. */
type Counter = 'anywhere' | 'disk';
type Counts = Record<Counter, number>;

/** The time between two samples, and which counters moved in it. */
interface Span {
  from: number;
  to: number;
  moved: Record<Counter, boolean>;
}

const readProc = (path: string): string | undefined => unlessFails(() => readFileSync(`/proc/${path}`, 'latin1'));

function countsOf(task: string): Counts {
  const [, anywhere, disk] = /^wchar: (\d+).*^write_bytes: (\d+)/ms.exec(readProc(`${task}/io`) ?? '') ?? [];
  return { anywhere: Number(anywhere), disk: Number(disk) };
}

const sum = (all: Counts[]): Counts => ({
  anywhere: all.reduce((total, { anywhere }) => total + anywhere, 0),
  disk: all.reduce((total, { disk }) => total + disk, 0),
});

/** By process id, whether it descends from this server. */
let isDescendant = new Map<string, boolean>();

function descendants(): string[] {
  const ids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const [known, self] = [isDescendant, String(process.pid)];
  isDescendant = new Map();
  function check(id: string): boolean {
    let answer = isDescendant.get(id) ?? known.get(id);
    if (answer === undefined) {
      const parent = /.*\) . (\d+)/s.exec(readProc(`${id}/stat`) ?? '')?.[1];
      answer = parent !== undefined && (parent === self || check(parent));
    }
    isDescendant.set(id, answer);
    return answer;
  }
  return ids.filter(check);
}

/** The server's own count includes its ended children, so its threads' are taken off. They may write meanwhile. */
function countsOfEndedChildren(attempts = 3): Counts {
  const whole = countsOf('self');
  const threads = sum(readdirSync('/proc/self/task').map((id) => countsOf(`self/task/${id}`)));
  const again = countsOf('self');
  const isSteady = again.anywhere === whole.anywhere && again.disk === whole.disk;
  if (!isSteady) return attempts > 1 ? countsOfEndedChildren(attempts - 1) : { anywhere: Number.NaN, disk: Number.NaN };
  return { anywhere: whole.anywhere - threads.anywhere, disk: whole.disk - threads.disk };
}

const spans: Span[] = [];
let latest: { time: number; counts: Counts } | undefined;

/** Does nothing where there are no counters. */
function sample(): void {
  const time = Date.now();
  const counts = unlessFails(() => sum([countsOfEndedChildren(), ...descendants().map(countsOf)]));
  // A process that has just ended, or hides its counts, gives NaN.
  if (!counts || Number.isNaN(counts.anywhere)) {
    if (latest && time - latest.time > 2 * MAX_PAUSE_MS) latest = undefined;
    return;
  }
  if (latest) {
    const moved = { anywhere: counts.anywhere !== latest.counts.anywhere, disk: counts.disk !== latest.counts.disk };
    const last = spans.at(-1);
    const isMoreOfSame = last?.moved.anywhere === moved.anywhere && last.moved.disk === moved.disk;
    if (isMoreOfSame && last.to >= latest.time) last.to = Date.now();
    else spans.push({ from: latest.time, to: Date.now(), moved });
    if (spans.length > MAX_SPANS) spans.splice(0, MAX_SPANS / 2);
  }
  latest = { time, counts };
}

let commands = 0;
let timer: NodeJS.Timeout | undefined;

function keepSampling(began: number): void {
  clearTimeout(timer);
  const pause = Math.min(MIN_PAUSE_MS + (Date.now() - began) * PAUSE_PER_AGE, MAX_PAUSE_MS);
  timer = setTimeout(() => {
    if (commands === 0) return;
    sample();
    keepSampling(began);
  }, pause).unref();
}

/** Call it before a command starts, and call its result when the command has ended. */
export function countWrites(): () => void {
  if (!latest || Date.now() - latest.time > SAMPLE_MS) sample();
  commands++;
  keepSampling(Date.now());
  return () => void commands--;
}

/** Whether anything that this server started wrote between two times. Undefined if that is not known. */
export type WroteBetween = (counter: Counter, from: number, to?: number) => boolean | undefined;

/** Its answers cover the time up to this call. */
export function readWriteCounters(): WroteBetween {
  const now = Date.now();
  sample();
  return (counter, from, to = from) => {
    const end = Math.min(to + COUNTED_WITHIN_MS, now);
    const near = spans.filter((span) => span.from <= end && span.to >= from);
    if (near.some(({ moved }) => moved[counter])) return true;
    const isCovered = near.some((span) => span.from <= from) && near.some((span) => span.to >= end);
    return isCovered ? false : undefined;
  };
}
