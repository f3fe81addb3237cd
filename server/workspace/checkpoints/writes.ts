// The paths that any server is writing now. Each write has a marker file, which is void once its server is gone.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Neighbours } from '../../platform/data/neighbours.ts';
import { namesIn, type Path } from '../files/paths.ts';

export const writesFolder = (directory: string): string => join(directory, 'writes');

/** Claims the paths, and returns a function that releases them. */
export function claimPaths(directory: string, neighbours: Neighbours, paths: readonly Path[]): () => void {
  const file = join(writesFolder(directory), `${neighbours.self()}.${nanoid()}`);
  mkdirSync(writesFolder(directory), { recursive: true });
  writeFileSync(file, paths.join('\0'));
  return () => rmSync(file, { force: true });
}

/** A write may end, or the whole directory be removed, while this reads. */
export function claimedPaths(directory: string, neighbours: Neighbours): Set<Path> {
  const paths = (unlessFails(() => namesIn(writesFolder(directory))) ?? []).flatMap((name) => {
    const file = join(writesFolder(directory), name);
    const [server = ''] = name.split('.');
    if (neighbours.isAlive(server)) return unlessFails(() => readFileSync(file, 'utf8').split('\0')) ?? [];
    rmSync(file, { force: true });
    return [];
  });
  return new Set(paths);
}
