// Reads and stamps files that may be huge, special or missing.
import { readFileSync, type Stats, statSync } from 'node:fs';
import { explain } from '../../platform/system-errors.ts';

const MAX_FILE_BYTES = 1024 * 1024;

const utf8 = new TextDecoder('utf-8', { fatal: true });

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

/** Equal stamps mean that a path has not changed. */
export type Stamp = string | symbol;

/** File times move in ticks, of up to two seconds on some disks, so a second change within one can leave no trace. */
const isSettled = ({ ctimeMs }: Stats): boolean => Math.abs(Date.now() - ctimeMs) > (ctimeMs % 1000 ? 50 : 2000);

export function stampOf(path: string): Stamp {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return 'missing';
    return isSettled(stats) ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : Symbol('unsettled');
  } catch (error) {
    return causeOf(error);
  }
}

/** Text that is about to be saved, as it will be read back. */
export function cleanText(text: string): string {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw new Error('it is larger than 1 MB');
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

export function readText(path: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > MAX_FILE_BYTES) throw new Error('it is larger than 1 MB');
  // Some system files claim to be empty and never end.
  if (stats.size === 0) return '';
  return utf8.decode(readFileSync(path)).replace(/\r\n?/g, '\n');
}
