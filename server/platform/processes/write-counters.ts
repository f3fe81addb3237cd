// Linux counts the bytes that each process writes, and adds a child's count to its parent's when it ends. The sum over
// everything that this server has started tells whether any of it wrote at the moment that a file changed.
import { closeSync, openSync, readdirSync, readFileSync, readSync, statfsSync } from 'node:fs';
import { unlessFails } from '../../../shared/util/unless-fails.ts';

/** Samples come more and more rarely as the latest command grows old. */
const MIN_PAUSE_MS = 25;
const MAX_PAUSE_MS = 1000;
const PAUSE_PER_AGE = 1 / 1000;
/** A file's time is rounded down, and is set before the bytes are counted. */
export const COUNTED_WITHIN_MS = 40;
const MAX_SPANS = 20_000;
const MAX_OPEN_FILES = 200;
/** Ext, XFS, Btrfs and overlays, whose writes all show in the `disk` counter. */
const COUNTS_PAGES = [0xef53, 0x58465342, 0x9123683e, 0x794c7630];

/** `anywhere` includes pipes and sockets. `disk` counts each page of a file when it first becomes dirty. */
type Counter = 'anywhere' | 'disk';
type Counts = Record<Counter, number>;

/** The time between two samples, and which counters moved in it. */
interface Span {
  from: number;
  to: number;
  moved: Record<Counter, boolean>;
}

const buffer = Buffer.alloc(1024);
/** By path. To open a file in /proc costs several times as much as to read it again. */
const openFiles = new Map<string, number>();

function closeFiles(): void {
  for (const descriptor of openFiles.values()) closeSync(descriptor);
  openFiles.clear();
}

function readProc(path: string): string | undefined {
  if (openFiles.size >= MAX_OPEN_FILES) closeFiles();
  return unlessFails(() => {
    const descriptor = openFiles.get(path) ?? openSync(`/proc/${path}`, 'r');
    openFiles.set(path, descriptor);
    return buffer.toString('latin1', 0, readSync(descriptor, buffer, 0, buffer.length, 0));
  });
}

/** Runs `compute` again only when `versionOf` gives something new, or nothing. */
function remembered<Value>(versionOf: () => string | undefined, compute: () => Value): () => Value {
  let last: { version: string | undefined; value: Value } | undefined;
  return () => {
    const version = versionOf();
    if (version === undefined || version !== last?.version || !last.value) last = { version, value: compute() };
    return last.value;
  };
}

/** Undefined for a process that has ended or hides its counts. */
function countsOf(task: string): Counts | undefined {
  const match = /^wchar: (\d+).*^write_bytes: (\d+)/ms.exec(readProc(`${task}/io`) ?? '');
  return match ? { anywhere: Number(match[1]), disk: Number(match[2]) } : undefined;
}

const sum = (all: (Counts | undefined)[]): Counts => ({
  anywhere: all.reduce((total, counts) => total + (counts?.anywhere ?? 0), 0),
  disk: all.reduce((total, counts) => total + (counts?.disk ?? 0), 0),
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
      const stat = unlessFails(() => readFileSync(`/proc/${id}/stat`, 'latin1'));
      const parent = /.*\) . (\d+)/s.exec(stat ?? '')?.[1];
      answer = parent !== undefined && (parent === self || check(parent));
    }
    isDescendant.set(id, answer);
    return answer;
  }
  const found = ids.filter(check);
  // An open file stays with its process, whose id may since have been given to another.
  if (found.some((id) => !known.has(id))) closeFiles();
  return found;
}

/** The server's own count includes its ended children, so its threads' are taken off. Undefined if they keep writing. */
function countsOfEndedChildren(attempts = 10): Counts | undefined {
  const whole = countsOf('self');
  if (!whole || attempts === 0) return undefined;
  const threads = sum(readdirSync('/proc/self/task').map((id) => countsOf(`self/task/${id}`)));
  const again = countsOf('self');
  const isSteady = again?.anywhere === whole.anywhere && again.disk === whole.disk;
  if (!isSteady) return countsOfEndedChildren(attempts - 1);
  return { anywhere: whole.anywhere - threads.anywhere, disk: whole.disk - threads.disk };
}

/** A process gets its id a moment before it is listed, so each new id leads to two listings. */
let lastId: string | undefined;
const currentDescendants = remembered(() => {
  const before = lastId;
  lastId = readProc('sys/kernel/ns_last_pid');
  return lastId && `${before} ${lastId}`;
}, descendants);

/** The page faults of ended children are added up in the same way, and take a single read. */
const currentCountsOfEnded = remembered(
  () => /.*\) (?:\S+ ){8}(\d+)/s.exec(readProc('self/stat') ?? '')?.[1],
  countsOfEndedChildren,
);

const spans: Span[] = [];
let latest: { time: number; counts: Counts } | undefined;

/** Does nothing where there are no counters. */
function sample(): void {
  const time = Date.now();
  const ended = process.platform === 'linux' ? currentCountsOfEnded() : undefined;
  if (!ended) return;
  const counts = sum([ended, ...currentDescendants().map(countsOf)]);
  if (latest) {
    // The sum falls when a process ends whose parent has gone before it.
    const moved = { anywhere: counts.anywhere > latest.counts.anywhere, disk: counts.disk > latest.counts.disk };
    const last = spans.at(-1);
    if (last?.moved.anywhere === moved.anywhere && last.moved.disk === moved.disk) last.to = Date.now();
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
    if (commands === 0) return closeFiles();
    sample();
    keepSampling(began);
  }, pause).unref();
}

/** Call it before a command starts, and call its result when the command has ended. */
export function countWrites(): () => void {
  if (!latest || Date.now() - latest.time > 4 * MIN_PAUSE_MS) sample();
  commands++;
  keepSampling(Date.now());
  return () => void commands--;
}

/** Whether anything that this server started wrote between two times. Undefined if that is not known. */
export type WroteBetween = (counter: Counter, from: number, to?: number) => boolean | undefined;

/** For questions about files on the same disk as `path`. Its answers cover the time up to the first one. */
export function readWriteCounters(path: string): WroteBetween {
  const countsPages = COUNTS_PAGES.includes(unlessFails(() => statfsSync(path).type) ?? 0);
  let readAt: number | undefined;
  return (counter, from, to = from) => {
    if (readAt === undefined) {
      readAt = Date.now();
      sample();
    }
    const end = Math.min(to + COUNTED_WITHIN_MS, readAt);
    const near = spans.filter((span) => span.from <= end && span.to >= from);
    if (near.some(({ moved }) => moved[countsPages ? counter : 'anywhere'])) return true;
    const isCovered = near.some((span) => span.from <= from) && near.some((span) => span.to >= end);
    return isCovered ? false : undefined;
  };
}
