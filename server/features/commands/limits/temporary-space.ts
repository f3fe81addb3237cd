// The disk space that a conversation's own /tmp and home folder take. Adding it up is slow, so that is done only when
// the disk has lost enough free space for the limit to have been passed.
import { statfsSync } from 'node:fs';
import { program } from '../../../platform/processes/programs.ts';
import { runProgram } from '../../../platform/processes/start.ts';

/** Whatever the limit, the rest is left for Muster's store. */
const SHARE_OF_DISK = 0.9;
/** Once the limit has been passed, less than this is not worth another count. */
const SLACK_BYTES = 1024 * 1024;

export type TemporarySpace = ReturnType<typeof createTemporarySpace>;

/** `disk` is a folder that exists, on the same disk as `folders`. */
export function createTemporarySpace(folders: string[], disk: string) {
  function freeBytes(): number {
    const { bavail, bsize } = statfsSync(disk);
    return bavail * bsize;
  }
  let free = freeBytes();
  /** At the last count, and the most that can have been added since. */
  let [used, added] = [0, 0];
  let counting: Promise<number | undefined> | undefined;

  async function count(limit: number): Promise<number | undefined> {
    const before = used;
    added = 0;
    const { stdout } = await runProgram(program('du'), ['-skc', ...folders]);
    used = Number(/(\d+)\s+\S+\s*$/.exec(stdout.toString())?.[1] ?? 0) * 1024;
    // A command must still be able to clear up, so only growth counts.
    return used > limit && used > before ? limit : undefined;
  }

  return {
    /** The limit in bytes, if the folders have grown and are now past it. */
    async exceeded(allowed: number): Promise<number | undefined> {
      const now = freeBytes();
      added += Math.max(free - now, 0);
      free = now;
      const limit = Math.min(allowed, (used + added + free) * SHARE_OF_DISK);
      if (used + added <= limit || added < SLACK_BYTES) return counting;
      counting ??= count(limit).finally(() => (counting = undefined));
      return counting;
    },
  };
}
