// The files that a user gives to a team.
import { existsSync, statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { MAX_IMAGE_BYTES } from '../../../shared/protocol/image-limit.ts';
import type { Image } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { codeOf } from '../../platform/system-errors.ts';
import { ATTACHMENTS } from '../../workspace/approved/sources.ts';
import { MAX_DOCUMENT_BYTES } from '../../workspace/documents/reader.ts';
import { showImage } from '../../workspace/documents/show.ts';
import { inFolder, readBytes } from '../../workspace/files/disk.ts';
import { imageFormatOf } from '../../workspace/files/images.ts';
import { readStart } from '../../workspace/files/text/large-files.ts';
import { locate, noSuchFile } from './locate.ts';
import { contentOf } from './preview.ts';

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

/** The team's path to a file of the `project`. A branch of its own lacks a file that was never committed, so it gets a copy. */
export async function bringToTeam(host: Host, project: string, teamFolder: string, path: string): Promise<string> {
  if (existsSync(locate(host, teamFolder, path).file)) return path;
  return saveAttachment(host, teamFolder, path, contentOf(host, project, path));
}

/** The images among `paths`, scaled to share a message's room. One that is broken goes like any other file: by its path. */
export async function readAttachments(host: Host, workspace: string, paths: string[]): Promise<Image[]> {
  const pictures: { path: string; file: string; size: number; image?: Image }[] = [];
  for (const path of paths) {
    const { file } = locate(host, workspace, path);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw noSuchFile(path);
    if (stats.size <= MAX_DOCUMENT_BYTES && imageFormatOf(await readStart(file)))
      pictures.push({ path, file, size: stats.size });
  }
  let room = MAX_IMAGE_BYTES;
  // The smallest go first, and leave what they do not need to the others.
  for (const [index, picture] of pictures.toSorted((a, b) => a.size - b.size).entries()) {
    const bytes = readBytes(picture.file, picture.path, MAX_DOCUMENT_BYTES);
    const found = bytes && (await showImage(bytes, host.secrets(), { maxBytes: room / (pictures.length - index) }));
    if (!found || 'fault' in found) continue;
    picture.image = found.image;
    room -= Buffer.byteLength(found.image.data, 'base64');
  }
  return pictures.flatMap(({ image }) => image ?? []);
}
