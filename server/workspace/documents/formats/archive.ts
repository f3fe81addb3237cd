// An Office file: a ZIP archive of XML parts, which name each other through links.
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';
import { DAMAGED, LOCKED, Unreadable } from '../document.ts';
import { type Element, parseXml } from './xml.ts';

/** For a part that is parsed whole. The ZIP library refuses a part that holds more than it declares. */
const MAX_PART_BYTES = 200 * 1024 * 1024;

export interface Links {
  /** A part's name, or the address of something outside the file. */
  target(id: string | undefined): string | undefined;
  ofType(type: string): string[];
}

/** Web and mail servers add bytes after an archive's end. Office ignores them, and the ZIP library does not. */
function withoutTrailer(bytes: Buffer): Buffer {
  const lastRecord = bytes.lastIndexOf('PK\x05\x06');
  if (lastRecord < 0) throw new Unreadable(DAMAGED);
  const commentLength = bytes.readUInt16LE(lastRecord + 20);
  return bytes.subarray(0, lastRecord + 22 + commentLength);
}

export type Archive = Awaited<ReturnType<typeof openArchive>>;

export async function openArchive(bytes: Buffer) {
  const zip = await yauzl.fromBufferPromise(withoutTrailer(bytes));
  const entries = new Map<string, yauzl.Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
  const entryOf = (part: string | undefined) => entries.get(part?.toLowerCase() ?? '');

  /** Unpacks a part only as far as it is read. */
  async function* chunks(part: string | undefined): AsyncGenerator<string> {
    const entry = entryOf(part);
    if (!entry) throw new Unreadable(DAMAGED);
    if (entry.isEncrypted()) throw new Unreadable(LOCKED);
    let decoder: TextDecoder | undefined;
    let checksum = 0;
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      decoder ??= new TextDecoder(chunk[0] === 0xff ? 'utf-16le' : chunk[0] === 0xfe ? 'utf-16be' : 'utf-8');
      checksum = crc32(chunk, checksum);
      yield decoder.decode(chunk, { stream: true });
    }
    if (checksum !== entry.crc32) throw new Unreadable(DAMAGED);
  }

  async function text(part: string | undefined): Promise<string> {
    if ((entryOf(part)?.uncompressedSize ?? 0) > MAX_PART_BYTES) throw new Unreadable('it unpacks to over 200 MB.');
    let whole = '';
    for await (const chunk of chunks(part)) whole += chunk;
    return whole;
  }

  async function binary(part: string | undefined): Promise<Buffer> {
    const entry = entryOf(part);
    if (!entry || entry.uncompressedSize > MAX_PART_BYTES) throw new Unreadable(DAMAGED);
    return buffer(await zip.openReadStreamPromise(entry));
  }

  /** For a part that the document cannot do without. */
  const xml = async (part: string | undefined): Promise<Element | undefined> => parseXml(await text(part));
  const optionalXml = async (part: string | undefined) => (entryOf(part) ? xml(part) : undefined);

  /** The links of a part, or with '' those of the file itself. */
  async function linksOf(part: string): Promise<Links> {
    const { dir, base } = posix.parse(part);
    const root = await optionalXml(posix.join(dir, '_rels', `${base}.rels`));
    const links = (root?.children ?? []).map(({ attributes: { Id, Type = '', Target = '', TargetMode } }) => ({
      id: Id,
      type: posix.basename(Type),
      target: TargetMode === 'External' ? Target : posix.resolve('/', dir, Target.replaceAll('\\', '/')).slice(1),
    }));
    const targets = new Map(links.map(({ id, target }) => [id, target]));
    return {
      target: (id) => targets.get(id),
      ofType: (type) => links.filter((link) => link.type === type).map(({ target }) => target),
    };
  }

  return {
    has: (part: string | undefined): boolean => Boolean(entryOf(part)),
    chunks,
    text,
    binary,
    xml,
    optionalXml,
    linksOf,
  };
}
