import { type Path, parentsOf } from '../files/entries.ts';

export interface Allowance {
  files: number;
  bytes: number;
}

/**
 * What to leave out so that the rest of some new files, given with their sizes, fits the allowance. The heaviest part
 * goes first: a top-level file, or the innermost folder that holds all that is new in a top-level one.
 */
export function crowdedOut(sizes: ReadonlyMap<Path, number>, allowance: Allowance): Set<Path> {
  const weightOf = ({ files, bytes }: Allowance): number => Math.max(files / allowance.files, bytes / allowance.bytes);
  const total = { files: sizes.size, bytes: [...sizes.values()].reduce((sum, size) => sum + size, 0) };
  const left = new Set<Path>();
  if (weightOf(total) <= 1) return left;

  const parts = new Map<Path, Allowance & { path: Path }>();
  for (const [path, size] of sizes) {
    const folders = parentsOf(path).map((folder) => `${folder}/`);
    const part = parts.get(folders[0] ?? path) ?? { files: 0, bytes: 0, path: folders.at(-1) ?? path };
    part.path = folders.findLast((folder) => part.path.startsWith(folder)) ?? path;
    part.files++;
    part.bytes += size;
    parts.set(folders[0] ?? path, part);
  }
  for (const part of [...parts.values()].sort((a, b) => weightOf(b) - weightOf(a))) {
    if (weightOf(total) <= 1) break;
    left.add(part.path);
    total.files -= part.files;
    total.bytes -= part.bytes;
  }
  return left;
}
