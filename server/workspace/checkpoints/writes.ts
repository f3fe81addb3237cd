// The paths that are in mid-write, by any server. Each write has a file, which means nothing once its server is gone.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import type { Neighbours } from '../../platform/data/neighbours.ts';
import type { Path } from '../files/entries.ts';

export const writesFolder = (directory: string): string => join(directory, 'writes');

/** Gives the way to end it. */
export function beginWrite(directory: string, neighbours: Neighbours, paths: readonly Path[]): () => void {
  const file = join(writesFolder(directory), `${neighbours.self()}.${nanoid()}`);
  mkdirSync(writesFolder(directory), { recursive: true });
  writeFileSync(file, paths.join('\0'));
  return () => rmSync(file, { force: true });
}

/** A write may end, or the whole directory go, while this looks. */
function ifThere<Value>(read: () => Value[]): Value[] {
  try {
    return read();
  } catch {
    return [];
  }
}

export function pathsInWrite(directory: string, neighbours: Neighbours): Set<Path> {
  const paths = ifThere(() => readdirSync(writesFolder(directory))).flatMap((name) => {
    const file = join(writesFolder(directory), name);
    if (neighbours.isAlive(name.slice(0, name.indexOf('.'))))
      return ifThere(() => readFileSync(file, 'utf8').split('\0'));
    rmSync(file, { force: true });
    return [];
  });
  return new Set(paths);
}
