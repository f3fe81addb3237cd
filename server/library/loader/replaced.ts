// The studio fixes another tool's faulty file by saving a copy of the same name. The original then counts as shadowed.
import { basename, dirname } from 'node:path';
import { fold } from './fields.ts';
import type { RefusedFile } from './walk.ts';

export interface Replaced {
  name: string;
  file: string;
  by: string;
}

/** The name of an item whose file cannot be read: the file's name or, for a SKILL.md and the like, its folder's. */
export const nameInPath = (file: string): string =>
  /^(SKILL\.md|WORKFLOW\.md|agent\.yaml)$/.test(basename(file))
    ? basename(dirname(file))
    : basename(file).replace(/(\.agent)?\.md$/i, '');

/** Splits each layer's faulty files into those still refused and those replaced from a stronger folder of that origin. */
export function sortRefusals(
  layers: { origin: string; items: readonly { file: string }[] }[],
  refusals: RefusedFile[][],
): { refused: RefusedFile[]; replaced: Replaced[] } {
  // One folder can serve two layers, so these are by file.
  const refused = new Map<string, RefusedFile>();
  const replaced: Replaced[] = [];
  for (const [rank, { origin }] of layers.entries()) {
    const stronger = layers.slice(0, rank).filter((layer) => layer.origin === origin);
    for (const refusal of refusals[rank] ?? []) {
      const name = nameInPath(refusal.file);
      const copy = stronger.flatMap(({ items }) => items).find(({ file }) => fold(nameInPath(file)) === fold(name));
      if (copy) replaced.push({ name, file: refusal.file, by: copy.file });
      else refused.set(refusal.file, refusal);
    }
  }
  return { refused: [...refused.values()], replaced };
}
