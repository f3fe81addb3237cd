// Works through very many files with all processors. On a thread of its own a call may block, which is several times
// quicker than waiting for each.
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { codeOf } from '../../platform/system-errors.ts';
import { heldPath, openReal } from '../files/disk.ts';
import type { Path } from '../files/paths.ts';

const MAX_THREADS = Math.min(availableParallelism(), 4);
const PATHS_PER_JOB = 250;
const OUT_OF_REACH = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES'];

/** What a thread answers to a list of paths. */
export interface Done<Result> {
  results: Result[];
  /** More paths to work through, such as what a folder holds. */
  found: Path[];
}

/** Each thread runs `script`, with `workerData`. */
export async function inThreads<Result>(script: URL, workerData: unknown, paths: readonly Path[]): Promise<Result[]> {
  const waiting = [...paths];
  const results: Result[] = [];
  const [workers, idle]: [Worker[], Worker[]] = [[], []];
  const running = new Set<Promise<void>>();

  function startWorker(): Worker {
    const worker = new Worker(script, { execArgv: [], workerData });
    workers.push(worker);
    return worker;
  }
  async function runJob(worker: Worker): Promise<void> {
    worker.postMessage(waiting.splice(-Math.min(PATHS_PER_JOB, Math.ceil(waiting.length / MAX_THREADS / 2))));
    const [done] = (await once(worker, 'message')) as [Done<Result>];
    results.push(...done.results);
    for (const path of done.found) waiting.push(path);
    idle.push(worker);
  }

  try {
    while (waiting.length > 0 || running.size > 0) {
      while (waiting.length > 0 && running.size < MAX_THREADS) {
        const job: Promise<void> = runJob(idle.pop() ?? startWorker()).then(() => void running.delete(job));
        running.add(job);
      }
      await Promise.race(running);
    }
    return results;
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}

/** The names in each folder, whose path ends with a slash. A path that ends with one itself has an empty name. */
export function byFolder(paths: readonly Path[]): Map<Path, Path[]> {
  const folders = new Map<Path, Path[]>();
  for (const path of paths) {
    const cut = path.lastIndexOf('/') + 1;
    const names = folders.get(path.slice(0, cut)) ?? [];
    names.push(path.slice(cut));
    folders.set(path.slice(0, cut), names);
  }
  return folders;
}

/** Gives `use` a path that stays on the folder. It skips one that has gone, or that a link is any part of. */
export function inRealFolder(folder: Path, use: (held: Path) => void): void {
  const path = folder.replace(/\/$/, '');
  let descriptor: number;
  try {
    descriptor = openReal(path);
  } catch (error) {
    // An error without a code is about a link.
    if (OUT_OF_REACH.includes(codeOf(error) ?? 'ELOOP')) return;
    throw error;
  }
  try {
    use(heldPath(descriptor, path));
  } finally {
    closeSync(descriptor);
  }
}
