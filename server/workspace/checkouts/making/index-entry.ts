// Git would read every file again to make an index, whereas copying a file tells all that its entry needs.
import type { BigIntStats } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Path } from '../../files/paths.ts';
import { encodeIndex } from '../../git/index-file.ts';

/** An entry begins with ten numbers that git compares to see whether the file has changed, and then the content's id. */
const STAT_BYTES = 40;

export interface IndexEntry {
  path: Path;
  /** In octal, as git prints it. */
  mode: string;
  blob: string;
  size: number;
  /** Those ten numbers, with one character for each byte. */
  stat: string;
}

const secondsAndNanoseconds = (time: bigint): bigint[] => [time / 1_000_000_000n, time % 1_000_000_000n];

export function indexEntryOf(path: Path, blob: string, stats: BigIntStats): IndexEntry {
  const { ctimeNs, mtimeNs, dev, ino, uid, gid, size } = stats;
  const mode = stats.isSymbolicLink() ? 0o120000n : stats.mode & 0o100n ? 0o100755n : 0o100644n;
  const stat = Buffer.allocUnsafe(STAT_BYTES);
  let at = 0;
  for (const number of [
    ...secondsAndNanoseconds(ctimeNs),
    ...secondsAndNanoseconds(mtimeNs),
    dev,
    ino,
    mode,
    uid,
    gid,
    size,
  ])
    at = stat.writeUInt32BE(Number(BigInt.asUintN(32, number)), at);
  return { path, mode: mode.toString(8), blob, size: Number(size), stat: stat.toString('latin1') };
}

export async function writeIndex(directory: string, entries: readonly IndexEntry[]): Promise<void> {
  function writeHead({ stat, blob }: IndexEntry, bytes: Buffer, offset: number): void {
    bytes.write(stat, offset, 'latin1');
    bytes.write(blob, offset + STAT_BYTES, 'hex');
  }
  const sorted = entries.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  await writeFile(join(directory, 'index'), await encodeIndex(sorted, ({ path }) => path, writeHead));
}
