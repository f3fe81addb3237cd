// The files that a user gives to a team.
import { lstatSync, type Stats, statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, parse } from 'node:path';
import { MAX_IMAGE_BYTES } from '../../../shared/protocol/image-limit.ts';
import type { Image } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { codeOf } from '../../platform/system-errors.ts';
import { inFolder, readBytes } from '../../workspace/files/disk.ts';
import { asImage } from '../../workspace/files/images.ts';
import { ATTACHMENTS } from '../../workspace/permissions/protected.ts';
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

function folderOf(host: Host, workspace: string): string {
  const place = locate(host, workspace, ATTACHMENTS);
  if (place.name !== ATTACHMENTS) throw new Refusal('forbidden', `${ATTACHMENTS} is a link. Make it a folder.`);
  return place.file;
}

/** Returns the new file's path from the workspace. */
export function saveAttachment(host: Host, workspace: string, given: string, bytes: Uint8Array): Promise<string> {
  const { stem, ext } = safeName(redact(given, host.secrets()));
  return inFolder(folderOf(host, workspace), async (folder) => {
    await create(join(folder, '.gitignore'), '*\n');
    for (let number = 1; ; number++) {
      const name = number === 1 ? stem + ext : `${stem}-${number}${ext}`;
      if (await create(join(folder, name), bytes)) return `${ATTACHMENTS}/${name}`;
    }
  });
}

/** It is hidden, which no attachment is, so the two kinds of name never meet. */
const scaledNameOf = (path: string): string => `.${basename(path)}.scaled`;

function requireFile(host: Host, workspace: string, path: string): { file: string; stats: Stats } {
  const { file } = locate(host, workspace, path);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw noSuchFile(path);
  return { file, stats };
}

/** Keeps a smaller copy of an attached image beside it, and returns the path of the original. */
export async function saveScaledCopy(host: Host, workspace: string, name: string, bytes: Uint8Array): Promise<string> {
  const path = `${ATTACHMENTS}/${basename(name)}`;
  requireFile(host, workspace, path);
  await inFolder(folderOf(host, workspace), async (folder) => {
    const copy = join(folder, scaledNameOf(path));
    await rm(copy, { force: true });
    await create(copy, bytes);
  });
  return path;
}

/** What a model is shown of an attachment: its scaled copy, unless it has none or has changed since that was made. */
function shownFile(host: Host, workspace: string, path: string): { file: string; stats: Stats } {
  const original = requireFile(host, workspace, path);
  const file = join(dirname(original.file), scaledNameOf(original.file));
  const stats = dirname(path) === ATTACHMENTS ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
  return stats?.isFile() && stats.mtimeMs >= original.stats.mtimeMs ? { file, stats } : original;
}

/** An image that is broken or finds no room is attached like any other file: by its path. */
export function readAttachments(host: Host, workspace: string, paths: string[]): Image[] {
  let room = MAX_IMAGE_BYTES;
  return paths.flatMap((path) => {
    const { file, stats } = shownFile(host, workspace, path);
    const bytes = stats.size <= room ? readBytes(file, path, room) : undefined;
    const found = bytes && asImage(bytes, host.secrets());
    if (!found || 'fault' in found) return [];
    room -= stats.size;
    return [found.image];
  });
}
