// Characters that a person or a model cannot tell apart, and so writes one for the other.
import { lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';

/** The plainest text that looks like `text`. */
export const plainForm = (text: string): string =>
  /^\p{ASCII}*$/u.test(text)
    ? text
    : text
        .normalize('NFC')
        .replace(/[\p{Cf}\p{Variation_Selector}]/gu, '')
        .replace(/\p{Zs}/gu, ' ')
        .replace(/[‘’ʼ′]/g, "'")
        .replace(/[“”″]/g, '"')
        .replace(/[‐‑‒–—−]/g, '-')
        .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'));

const namesIn = (folder: string): string[] => unlessFails(() => readdirSync(folder)) ?? [];

/** An absolute path as the disk spells it. A name that is not there stands for the only one that looks the same. */
export function spelledAsOnDisk(path: string): string {
  if (unlessFails(() => lstatSync(path, { throwIfNoEntry: false }))) return path;
  const folder = spelledAsOnDisk(dirname(path));
  const name = plainForm(basename(path));
  const [only, another] = namesIn(folder).filter((each) => plainForm(each) === name);
  return join(folder, only && !another ? only : basename(path));
}

/** The names beside a missing file that differ from its own only in case, spaces or accents. */
export function similarNames(file: string): string[] {
  const keyOf = (name: string): string =>
    plainForm(name)
      .normalize('NFKD')
      .replace(/[\s\p{M}]/gu, '')
      .toLowerCase();
  const key = keyOf(basename(file));
  return namesIn(dirname(file)).filter((name) => keyOf(name) === key);
}
