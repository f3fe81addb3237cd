// SQLite needs room even to delete, so a file beside the database reserves some for that.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { explainFullDisk, FullDiskError, hasRoom } from '../data/full-disk.ts';

/** What SQLite's log grows to between two checkpoints. */
const RESERVE_BYTES = 4 * 1024 * 1024;
const REFILL_MS = 60_000;

/** Returns a function that runs `work`. On a full disk it frees the reserve and runs `work` again. */
export function keepReserve(folder: string): <Result>(work: () => Promise<Result>) => Promise<Result> {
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
      if (!(explainFullDisk(error, folder) instanceof FullDiskError)) throw error;
      rmSync(file, { force: true });
      return work();
    });
}
