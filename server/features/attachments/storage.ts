// The files that a user gives to a team.
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { copyFile, rm, writeFile } from 'node:fs/promises';
import { basename, isAbsolute, join, parse } from 'node:path';
import { MAX_IMAGE_BYTES } from '../../../shared/protocol/image-limit.ts';
import type { Image } from '../../../shared/protocol/records.ts';
import type { Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { codeOf } from '../../platform/system-errors.ts';
import { MAX_DOCUMENT_BYTES } from '../../workspace/documents/reader.ts';
import { showImage } from '../../workspace/documents/show.ts';
import { attachmentAt, attachmentsOf } from '../../workspace/files/attachments.ts';
import { readBytes } from '../../workspace/files/disk.ts';
import { imageFormatOf } from '../../workspace/files/images.ts';
import { readStart } from '../../workspace/files/text/large-files.ts';
import { locate, noSuchFile, type TeamFolder } from './locate.ts';
import { contentOf } from './preview.ts';

/** A name that is plain in a shell and neither hidden nor too long for a disk. */
function safeName(given: string): { stem: string; ext: string } {
  const last = given.normalize().split(/[\\/]/).at(-1) ?? '';
  const { name, ext } = parse(last.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_').replace(/^[.-]+/, ''));
  return { stem: [...name].slice(0, 48).join('') || 'file', ext: [...ext].slice(0, 12).join('') };
}

/** False if the name is taken. */
async function create(file: string, content: Uint8Array): Promise<boolean> {
  try {
    await writeFile(file, content, { flag: 'wx', flush: true });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    await rm(file, { force: true });
    throw error;
  }
}

function openFolder({ dataFolder }: Host, conversation: string): string {
  const folder = attachmentsOf(dataFolder, conversation);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** Returns the new file's path. */
export async function saveAttachment(
  host: Host,
  conversation: string,
  given: string,
  bytes: Uint8Array,
): Promise<string> {
  const { stem, ext } = safeName(redact(given, host.secrets()));
  const folder = openFolder(host, conversation);
  for (let number = 1; ; number++) {
    const file = join(folder, number === 1 ? stem + ext : `${stem}-${number}${ext}`);
    if (await create(file, bytes)) return file;
  }
}

/** Gives a fork its own copy of the uploads among `paths`, so that it outlasts the conversation that it came from. */
export async function copyAttachments(host: Host, conversation: string, fork: string, paths: string[]): Promise<void> {
  const files = new Set(paths.flatMap((path) => attachmentAt(path, conversation, host.dataFolder)?.file ?? []));
  for (const file of files) if (existsSync(file)) await copyFile(file, join(openFolder(host, fork), basename(file)));
}

/** The team's path to a file. A branch of its own lacks a file of the project that was never committed, so it gets a copy. */
export async function bringToTeam(host: Host, folder: Required<TeamFolder>, path: string): Promise<string> {
  const { conversation, project } = folder;
  const { file, name } = locate(host, folder, path);
  // A fork's own copy of an attachment has another path.
  if (existsSync(file)) return isAbsolute(name) ? name : path;
  return saveAttachment(host, conversation, path, contentOf(host, { conversation, workspace: project }, path));
}

/** The images among `paths`, scaled to share a message's room. One that is broken goes like any other file: by its path. */
export async function readAttachments(host: Host, folder: TeamFolder, paths: string[]): Promise<Image[]> {
  const pictures: { path: string; file: string; size: number; image?: Image }[] = [];
  for (const path of paths) {
    const { file } = locate(host, folder, path);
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
