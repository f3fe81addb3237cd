// The files that a user gives to a team.
import { statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import type { Image } from '../../shared/records.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Host } from '../feature.ts';
import { inFolder, readBytes } from '../workspace/disk.ts';
import { asImage, MAX_IMAGE_BYTES } from '../workspace/images.ts';
import { codeOf } from '../workspace/paths.ts';
import { ATTACHMENTS } from '../workspace/protected.ts';
import { redact } from '../workspace/secrets.ts';
import { locate, noSuchFile } from './locate.ts';

/** A name that is plain in a shell and neither hidden nor too long for a disk. */
function safeName(given: string): { stem: string; ext: string } {
  const last = given.normalize().split(/[\\/]/).at(-1) ?? '';
  const { name, ext } = parse(last.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_').replace(/^[.-]+/, ''));
  return { stem: [...name].slice(0, 48).join('') || 'file', ext: [...ext].slice(0, 12).join('') };
}

/** False if the name is taken, be it only by a link. */
async function create(file: string, content: Uint8Array | string): Promise<boolean> {
  try {
    await writeFile(file, content, { flag: 'wx', flush: true });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    await rm(file, { force: true });
    throw error;
  }
}

/** Returns the new file's path from the workspace. */
export function saveAttachment(host: Host, workspace: string, given: string, bytes: Uint8Array): Promise<string> {
  const place = locate(host, workspace, ATTACHMENTS);
  if (place.name !== ATTACHMENTS) throw new Refusal('forbidden', `${ATTACHMENTS} is a link. Make it a folder.`);
  const { stem, ext } = safeName(redact(given, host.secrets()));
  return inFolder(place.file, async (folder) => {
    await create(join(folder, '.gitignore'), '*\n');
    for (let number = 1; ; number++) {
      const name = number === 1 ? stem + ext : `${stem}-${number}${ext}`;
      if (await create(join(folder, name), bytes)) return `${ATTACHMENTS}/${name}`;
    }
  });
}

/** An image that is broken or finds no room is attached like any other file: by its path. */
export function readAttachments(host: Host, workspace: string, paths: string[]): Image[] {
  let room = MAX_IMAGE_BYTES;
  return paths.flatMap((path) => {
    const { file } = locate(host, workspace, path);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw noSuchFile(path);
    const bytes = stats.size <= room ? readBytes(file, path, room) : undefined;
    const found = bytes && asImage(bytes, host.secrets());
    if (!found || 'fault' in found) return [];
    room -= stats.size;
    return [found.image];
  });
}
