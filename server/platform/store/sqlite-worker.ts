import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../shared/util/text.ts';
import { hasRoom, isFullDisk } from '../data/full-disk.ts';
import { type Queries, queriesOn } from './queries.ts';
import { openSqlite } from './sqlite-database.ts';

/** SQLite needs room even to delete, so a file reserves as much as its log grows to between two checkpoints. */
const RESERVE_BYTES = 4 * 1024 * 1024;
const REFILL_MS = 60_000;

/** Returns a function that runs `work`. On a full disk it frees the reserve and runs `work` again. */
function keepReserve(folder: string): <Result>(work: () => Promise<Result>) => Promise<Result> {
  const file = join(folder, 'reserve');

  function refill(): void {
    try {
      if (!existsSync(file) && hasRoom(folder)) writeFileSync(file, Buffer.alloc(RESERVE_BYTES), { mode: 0o600 });
    } catch {} // The store works without it.
  }
  refill();
  setInterval(refill, REFILL_MS).unref();

  return (work) =>
    work().catch((error: unknown) => {
      if (!isFullDisk(error, folder)) throw error;
      rmSync(file, { force: true });
      return work();
    });
}

function open(): Queries {
  try {
    const all = queriesOn(openSqlite(workerData));
    const withReserve = keepReserve(dirname(workerData));
    return {
      ...all,
      unindexSome: (id) => withReserve(() => all.unindexSome(id)),
      delete: (id) => withReserve(() => all.delete(id)),
    };
  } catch (error) {
    throw new Error(messageOf(error)); // SQLite's own errors lose their message between threads.
  }
}

const queries = open();

// A query never waits for anything outside this thread, so it is answered before the next message is read.
parentPort?.on('message', async ([name, ...args]: [keyof Queries, ...unknown[]]) => {
  try {
    parentPort?.postMessage({ result: await Reflect.apply(queries[name], undefined, args) });
  } catch (error) {
    parentPort?.postMessage({ error: messageOf(error) });
  }
});
