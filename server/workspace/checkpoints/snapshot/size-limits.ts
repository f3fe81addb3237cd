import { parentsOf } from '../../files/entries.ts';
import type { Path } from '../../files/paths.ts';

export interface SizeLimits {
  files: number;
  bytes: number;
}

/**
 * What to leave out so that the remaining new files, given with their sizes, fit the limits. The largest part goes first.
 * A part is a top-level file, or the innermost folder that holds all the new files of a top-level folder.
 */
export function overLimits(sizes: ReadonlyMap<Path, number>, limits: SizeLimits): Set<Path> {
  const weightOf = ({ files, bytes }: SizeLimits): number => Math.max(files / limits.files, bytes / limits.bytes);
  const total = { files: sizes.size, bytes: [...sizes.values()].reduce((sum, size) => sum + size, 0) };
  const excluded = new Set<Path>();
  if (weightOf(total) <= 1) return excluded;

  const parts = new Map<Path, SizeLimits & { path: Path }>();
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
    excluded.add(part.path);
    total.files -= part.files;
    total.bytes -= part.bytes;
  }
  return excluded;
}
