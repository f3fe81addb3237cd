// Reading, writing and copying the files of roles, skills and workflows.
import { createHash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { encodingOf } from '../../platform/marked-text.ts';
import { explain } from '../../platform/system-errors.ts';
import { disk, type Files } from '../../workspace/approved/files.ts';
import { writeBytes } from '../../workspace/files/disk.ts';
import { realPath } from '../../workspace/files/paths.ts';
import { causeOf, readText } from '../loader/files.ts';

export const versionOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** Nothing if there is no such file. */
export function textOf(file: string, files: Files = disk): string | undefined {
  try {
    return files.stampOf(file) === 'missing' ? undefined : readText(file, files);
  } catch (error) {
    throw new Refusal('invalid', `${file} cannot be opened: ${causeOf(error)}.`);
  }
}

export const changedMeanwhile = (file: string): Refusal =>
  new Refusal('conflict', `${file} has changed since it was read. Read it again, and redo your change.`);

/** Each line that stays keeps its end, and a new one ends as the first does. */
function withLineEnds(text: string, old: string): string {
  const usual = /\r\n?|\n/.exec(old)?.[0] ?? '\n';
  const ends = new Map<string, string[]>();
  for (const [, line = '', end = usual] of [...old.matchAll(/([^\r\n]*)(\r\n?|\n)/gy)].reverse()) {
    if (!ends.has(line)) ends.set(line, []);
    ends.get(line)?.push(end);
  }
  const lines = text.split('\n');
  return lines
    .map((line, index) => (index === lines.length - 1 ? line : line + (ends.get(line)?.pop() ?? usual)))
    .join('');
}

/** The editor works on plain `\n` text. This gives it the encoding, byte-order mark and line ends of the `old` file. */
export function bytesLike(text: string, old: Buffer = Buffer.alloc(0)): Buffer {
  const encoding = encodingOf(old);
  const was = new TextDecoder(encoding, { ignoreBOM: true }).decode(old);
  const mark = was.startsWith('\uFEFF') && !text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const written = text.includes('\r') ? mark + text : withLineEnds(mark + text, was);
  if (encoding === 'utf-8') return Buffer.from(written);
  const bytes = Buffer.from(written, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Atomic. Refuses unless the file still holds `before`. */
export async function replaceText(file: string, before: string | undefined, after: Buffer): Promise<void> {
  await writeBytes(realPath(file), after, () => {
    if (textOf(file) !== before) throw changedMeanwhile(file);
  }).catch((error) => {
    throw error instanceof Refusal ? error : new Refusal('storage', `${file} was not saved. ${explain(error)}`);
  });
}

/** Copies what lies beside a main file, such as a skill's scripts. Links stay behind, and nothing is overwritten. */
export async function copyCompanions(from: string, to: string): Promise<void> {
  const source = realPath(from);
  const filter = (path: string): boolean => {
    const stats = lstatSync(path);
    return path !== source && basename(path) !== '.git' && (stats.isFile() || stats.isDirectory());
  };
  await cp(dirname(source), realPath(dirname(to)), { recursive: true, force: false, filter }).catch((error) => {
    throw new Refusal('storage', `The files beside ${from} were not copied. ${explain(error)}`);
  });
}
