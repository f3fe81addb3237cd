// Reads and writes git's index without starting git. `man gitformat-index` describes it.
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { inSlices } from '../../platform/time-slices.ts';
import { LINK } from '../files/entries.ts';
import type { Path } from '../files/paths.ts';

const HEADER_BYTES = 12;
/** Where each field lies in an entry. */
const AT = { ctime: 0, mtime: 8, inode: 20, mode: 24, size: 36, blob: 40, flags: 60, path: 62 };
const EXTENDED = 0x4000;
/** In conflict, assumed unchanged, left out of a sparse checkout, or only announced by `git add -N`. */
const UNUSUAL = 0xf000;
const MAX_NAME_LENGTH = 0xfff;
const MODES = new Map([
  [0o100644, 0o644],
  [0o100755, 0o755],
  [LINK, LINK],
]);

/** An entry of versions 2 and 3 ends with up to eight zeros. */
const padded = (length: number): number => (length + 8) & ~7;

/** Yields the path and the offset of each ordinary file or link. */
function* entriesIn(bytes: Buffer): Generator<[Path, number]> {
  const version = bytes.readUInt32BE(4);
  if (bytes.toString('latin1', 0, 4) !== 'DIRC' || version > 4) throw new Error("git's index cannot be read");
  let [path, next] = ['', HEADER_BYTES];
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const offset = next;
    const flags = bytes.readUInt16BE(offset + AT.flags);
    let start = offset + AT.path + (flags & EXTENDED ? 2 : 0);
    let shared = '';
    if (version === 4) {
      // It gives how much to cut from the path before, in seven bits to a byte.
      let cut = bytes.readUInt8(start) & 0x7f;
      while (bytes.readUInt8(start++) & 0x80) cut = ((cut + 1) << 7) | (bytes.readUInt8(start) & 0x7f);
      shared = path.slice(0, path.length - cut);
    }
    const end = bytes.indexOf(0, start);
    if (end < 0) throw new Error("git's index is cut short");
    path = shared + bytes.toString('latin1', start, end);
    next = version === 4 ? end + 1 : offset + padded(end - offset);
    if (!(flags & UNUSUAL) && MODES.has(bytes.readUInt32BE(offset + AT.mode))) yield [path, offset];
  }
}

/** An entry is known by its offset. */
export class IndexFile {
  readonly entries = new Map<Path, number>();

  constructor(
    private readonly bytes = Buffer.alloc(0),
    readonly writtenAt = 0,
  ) {}

  static async read(file: string): Promise<IndexFile> {
    const handle = await open(file);
    const [{ mtimeMs }, bytes] = await Promise.all([handle.stat(), handle.readFile()]).finally(() => handle.close());
    const index = new IndexFile(bytes, mtimeMs);
    await inSlices(entriesIn(bytes), ([path, offset]) => index.entries.set(path, offset));
    return index;
  }

  blobOf = (entry: number): string => this.bytes.toString('hex', entry + AT.blob, entry + AT.flags);
  /** Only 644, 755 or a link's. */
  modeOf = (entry: number): number => MODES.get(this.numberAt(entry + AT.mode)) ?? 0o644;
  /** Of the file, which differs from its blob if git converted it. */
  sizeOf = (entry: number): number => this.numberAt(entry + AT.size);

  /** Whether the file has the times, size and inode that it had when git read it. */
  matches(entry: number, { ctimeMs, mtimeMs, size, ino }: Stats): boolean {
    const isSameFile = size === this.sizeOf(entry) && ino % 2 ** 32 === this.numberAt(entry + AT.inode);
    return isSameFile && ctimeMs === this.timeAt(entry + AT.ctime) && mtimeMs === this.timeAt(entry + AT.mtime);
  }

  /** The bytes of a new index with only these entries, in this order, under the paths given. */
  async encode(entries: ReadonlyMap<Path, number>): Promise<Buffer> {
    let length = HEADER_BYTES;
    for (const path of entries.keys()) length += padded(AT.path + path.length);
    const bytes = Buffer.alloc(length);
    bytes.write('DIRC');
    bytes.writeUInt32BE(2, 4);
    bytes.writeUInt32BE(entries.size, 8);
    let offset = HEADER_BYTES;
    await inSlices(entries, ([path, entry]) => {
      this.bytes.copy(bytes, offset, entry, entry + AT.flags);
      bytes.writeUInt16BE(Math.min(path.length, MAX_NAME_LENGTH), offset + AT.flags);
      bytes.write(path, offset + AT.path, 'latin1');
      offset += padded(AT.path + path.length);
    });
    return Buffer.concat([bytes, createHash('sha1').update(bytes).digest()]);
  }

  private numberAt = (offset: number): number => this.bytes.readUInt32BE(offset);
  private timeAt = (offset: number): number => this.numberAt(offset) * 1000 + this.numberAt(offset + 4) / 1e6;
}
