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

/** The bytes of an index. `entries` are in the order of their paths, and `writeHead` writes all that precedes the flags. */
export async function encodeIndex<Entry>(
  entries: readonly Entry[],
  pathOf: (entry: Entry) => Path,
  writeHead: (entry: Entry, bytes: Buffer, offset: number) => void,
): Promise<Buffer> {
  const bytes = Buffer.alloc(
    entries.reduce((sum, entry) => sum + padded(AT.path + pathOf(entry).length), HEADER_BYTES),
  );
  bytes.write('DIRC');
  bytes.writeUInt32BE(2, 4);
  bytes.writeUInt32BE(entries.length, 8);
  let offset = HEADER_BYTES;
  await inSlices(entries, (entry) => {
    const path = pathOf(entry);
    writeHead(entry, bytes, offset);
    bytes.writeUInt16BE(Math.min(path.length, MAX_NAME_LENGTH), offset + AT.flags);
    bytes.write(path, offset + AT.path, 'latin1');
    offset += padded(AT.path + path.length);
  });
  return Buffer.concat([bytes, createHash('sha1').update(bytes).digest()]);
}

/** The ordinary files and links of an index. An entry is known by its position among them. */
export class IndexFile {
  readonly paths: Path[] = [];
  private readonly offsets: number[] = [];
  private readonly view: DataView;

  constructor(
    private readonly bytes: Buffer = Buffer.alloc(0),
    readonly writtenAt = 0,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  static async read(file: string): Promise<IndexFile> {
    const handle = await open(file);
    const [{ mtimeMs }, bytes] = await Promise.all([handle.stat(), handle.readFile()]).finally(() => handle.close());
    const index = new IndexFile(bytes, mtimeMs);
    const { view, paths, offsets } = index;
    // Slicing one string is far quicker than decoding each path.
    const text = bytes.toString('latin1');
    const version = view.getUint32(4);
    if (!text.startsWith('DIRC') || version > 4) throw new Error("git's index cannot be read");
    let [path, offset] = ['', HEADER_BYTES];
    await inSlices(Array(view.getUint32(8)).keys(), () => {
      const flags = view.getUint16(offset + AT.flags);
      let start = offset + AT.path + (flags & EXTENDED ? 2 : 0);
      let shared = '';
      if (version === 4) {
        // It gives how much to cut from the path before, in seven bits to a byte.
        let cut = view.getUint8(start) & 0x7f;
        while (view.getUint8(start++) & 0x80) cut = ((cut + 1) << 7) | (view.getUint8(start) & 0x7f);
        shared = path.slice(0, path.length - cut);
      }
      const end = text.indexOf('\0', start);
      if (end < 0) throw new Error("git's index is cut short");
      path = shared + text.slice(start, end);
      if (!(flags & UNUSUAL) && MODES.has(view.getUint32(offset + AT.mode))) {
        paths.push(path);
        offsets.push(offset);
      }
      offset = version === 4 ? end + 1 : offset + padded(end - offset);
    });
    return index;
  }

  pathOf = (entry: number): Path => this.paths[entry] as Path;
  blobOf = (entry: number): string => this.bytes.toString('hex', this.at(entry, AT.blob), this.at(entry, AT.flags));
  /** Only 644, 755 or a link's. */
  modeOf = (entry: number): number => MODES.get(this.numberAt(entry, AT.mode)) ?? 0o644;
  /** Of the file, which differs from its blob if git converted it. */
  sizeOf = (entry: number): number => this.numberAt(entry, AT.size);

  /** Whether the file has the times, size and inode that it had when git read it. */
  matches(entry: number, { ctimeMs, mtimeMs, size, ino }: Stats): boolean {
    const isSameFile = size === this.sizeOf(entry) && ino % 2 ** 32 === this.numberAt(entry, AT.inode);
    return isSameFile && ctimeMs === this.timeAt(entry, AT.ctime) && mtimeMs === this.timeAt(entry, AT.mtime);
  }

  /** The bytes of a new index with only these entries, whose paths lose their first `cut` characters. */
  encode(entries: readonly number[], cut: number): Promise<Buffer> {
    return encodeIndex(
      entries,
      (entry) => this.pathOf(entry).slice(cut),
      (entry, bytes, offset) => bytes.set(this.bytes.subarray(this.at(entry, 0), this.at(entry, AT.flags)), offset),
    );
  }

  private at = (entry: number, field: number): number => (this.offsets[entry] as number) + field;
  private numberAt = (entry: number, field: number): number => this.view.getUint32(this.at(entry, field));
  private timeAt = (entry: number, field: number): number =>
    this.numberAt(entry, field) * 1000 + this.numberAt(entry, field + 4) / 1e6;
}
