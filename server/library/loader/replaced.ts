// The studio mends another tool's faulty file by saving a copy of the same name. The original is then merely shadowed.
import { basename, dirname } from 'node:path';
import { fold } from './fields.ts';
import type { Refusal } from './walk.ts';

export interface Replaced {
  name: string;
  file: string;
  by: string;
}

/** A file that cannot be read has only its path to go by. One with a fixed name, as a skill's has, goes by its folder. */
export const nameInPath = (file: string): string =>
  /^(SKILL\.md|WORKFLOW\.md|agent\.yaml)$/.test(basename(file))
    ? basename(dirname(file))
    : basename(file).replace(/(\.agent)?\.md$/i, '');

/** `refusals` has those of each layer. One is replaced by a namesake in a stronger folder of the same origin. */
export function sortRefusals(
  layers: { origin: string; items: readonly { file: string }[] }[],
  refusals: Refusal[][],
): { refused: Refusal[]; replaced: Replaced[] } {
  // One folder can serve two layers, so these are by file.
  const refused = new Map<string, Refusal>();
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
