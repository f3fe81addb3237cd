// Reading, writing and copying the files of roles, skills and workflows.
import { createHash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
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

/** Atomic. Refuses unless the file still holds `before`. */
export async function replaceText(file: string, before: string | undefined, after: string): Promise<void> {
  await writeBytes(realPath(file), Buffer.from(after), () => {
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
