// Reads files that may be huge, special or missing.
import { decodeText } from '../../platform/marked-text.ts';
import { explain } from '../../platform/system-errors.ts';
import { disk, type Files } from '../../workspace/approved/files.ts';

const MAX_FILE_BYTES = 1024 * 1024;

const CAUSES: Record<string, string> = {
  EACCES: 'permission to read it is denied',
  ELOOP: 'it is a link that leads in a circle',
  ENOENT: 'it is missing, or a link to something that is',
  ENOTDIR: 'it is not a folder',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text: save it as UTF-8',
};

export function causeOf(error: unknown): string {
  return CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? explain(error);
}

/** Text that is about to be saved, as it will be read back. */
export function cleanText(text: string): string {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw new Error('it is larger than 1 MB');
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

export const readText = (path: string, files: Files = disk): string =>
  decodeText(files.read(path, MAX_FILE_BYTES)).replace(/\r\n?/g, '\n');
