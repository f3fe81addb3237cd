// A workspace's file for the user to see or keep.
import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import type { FileType } from '../../../shared/api/files.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { holdsSecret, redact } from '../../platform/secrets/secrets.ts';
import { containerOf } from '../../workspace/documents/document.ts';
import { readNamed, textOfPages } from '../../workspace/documents/show.ts';
import { readBytes } from '../../workspace/files/disk.ts';
import { imageFormatOf } from '../../workspace/files/images.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { decode, encode } from '../../workspace/files/text/text-files.ts';
import { locate, noSuchFile, type TeamFolder } from './locate.ts';
import { recentReads } from './recent-reads.ts';

const TEXT = 'text/plain; charset=utf-8';
const PREVIEW_ROOM = { bytes: 500_000, lines: Infinity, pictures: 0 };

/** The type follows from the content, and is never one that a browser runs. */
interface Served {
  bytes: Buffer;
  type: FileType;
  redacted?: boolean;
}

export function contentOf(host: Host, folder: TeamFolder, path: string): Buffer {
  const { file, name } = locate(host, folder, path);
  if (isSensitive(name) || isSensitive(path)) {
    throw new Refusal('forbidden', `${path} may hold credentials, so Muster does not serve it.`);
  }
  const bytes = readBytes(file, path, INPUT_LIMITS.attachmentBytes);
  if (!bytes) throw noSuchFile(path);
  return bytes;
}

function served(host: Host, path: string, bytes: Buffer): Served {
  const found = decode(bytes);
  if (found) {
    const type = found.encoding === 'UTF-8' && isUtf8(bytes) ? TEXT : 'application/octet-stream';
    const text = redact(found.text, host.secrets());
    return text === found.text ? { bytes, type } : { bytes: encode(text, found), type, redacted: true };
  }
  if (holdsSecret(bytes.toString('latin1'), host.secrets())) {
    throw new Refusal('forbidden', `${path} holds one of Muster's secrets, so Muster does not serve it.`);
  }
  return { bytes, type: imageFormatOf(bytes)?.mediaType ?? 'application/octet-stream' };
}

async function textOfDocument(path: string, bytes: Buffer): Promise<string> {
  const excerpt = await readNamed(path, bytes, { most: PREVIEW_ROOM });
  return (
    textOfPages(excerpt).replaceAll('\0', '') +
    (excerpt.rest ? '[More follows. Download the file to read it all.]' : '')
  );
}

const recentText = recentReads<string>(8);

const recentTextOf = (path: string, bytes: Buffer): Promise<string> =>
  recentText(`${hash('sha256', bytes)} ${path}`, () => textOfDocument(path, bytes));

export const downloadOf = (host: Host, folder: TeamFolder, path: string): Served =>
  served(host, path, contentOf(host, folder, path));

/** The file's text in UTF-8, if it has any. Otherwise the file itself. */
export async function previewOf(host: Host, folder: TeamFolder, path: string): Promise<Served> {
  const bytes = contentOf(host, folder, path);
  const text = containerOf(bytes) ? await recentTextOf(path, bytes) : decode(bytes)?.text;
  return served(host, path, text === undefined ? bytes : Buffer.from(text));
}
