// Questions about files that may be missing, unreadable or changing.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** The result of `look`, or undefined if it throws. */
export function unlessFails<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
export const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

export const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
export const pathsIn = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));
