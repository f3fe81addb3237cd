// Copies a plugin's folder, so that what was shown is what runs, whatever becomes of its source.
import { chmod, copyFile, mkdir, readdir, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { RefusedFile } from '../../library/loader/walk.ts';
import { isInside, realPath, tryStat } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import type { Fetched } from './source.ts';

const MAX_FILES = 20_000;
const MAX_BYTES = 256 * 2 ** 20;

/** Copies `plugin`, which lies within what was fetched, to the new folder `to`. Returns what it left out. */
export async function copyPlugin(plugin: string, { folder: top, commit }: Fetched, to: string): Promise<RefusedFile[]> {
  const leftOut: RefusedFile[] = [];
  /** Where each real folder's copy is. A second way to one becomes a link, so circles end. */
  const copies = new Map<string, string>();
  let [files, bytes] = [0, 0];

  async function copy(from: string, path: string): Promise<unknown> {
    const leaveOut = (why: string) => leftOut.push({ file: path, reason: `it was not copied, because ${why}` });
    const real = unlessFails(() => realPath(from));
    const stats = real && isInside(top, real) && tryStat(real);
    if (!real || !stats) return leaveOut("it is a link that leads outside the plugin's source");
    // Agents can read an installed plugin, and a folder of the user's may hold what was never published.
    if (!commit && isSensitive(real)) return leaveOut('it may hold credentials');
    files += 1;
    bytes += stats.size;
    if (files > MAX_FILES || bytes > MAX_BYTES)
      throw new Refusal('invalid', 'A plugin can have at most 20,000 files and 256 MB.');

    const target = join(to, path);
    const isLinkWithin = real !== from && isInside(plugin, real);
    const original = isLinkWithin ? join(to, relative(plugin, real)) : copies.get(real);
    if (original) return symlink(relative(dirname(target), original) || '.', target);
    if (stats.isFile()) return copyFile(real, target).then(() => chmod(target, stats.mode & 0o100 ? 0o755 : 0o644));
    if (!stats.isDirectory()) return leaveOut('it is neither a file nor a folder');
    if (isInside(real, to)) throw new Refusal('invalid', `${real} holds Muster's data folder, so it cannot be copied.`);
    copies.set(real, target);
    await mkdir(target);
    for (const name of await readdir(real)) if (name !== '.git') await copy(join(real, name), join(path, name));
  }

  await copy(plugin, '');
  return leftOut;
}
