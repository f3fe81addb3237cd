// Turns the error of a full disk into words that say what to clear.
import { existsSync, readdirSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { program } from '../processes/programs.ts';
import { runProgram } from '../processes/start.ts';

const MB = 1024 * 1024;
/** A write that fails gives back what it had taken, so a disk counts as full before its last byte is gone. */
const FULL_BELOW = 16 * MB;
/** The messages of the system, git and SQLite, which share no error code. `hasRoom` confirms the cause. */
const FAILED_WRITE = /no space left on device|disk is full|disk I\/O error|unable to open database file/i;
const NAMED_FOLDERS = 3;
const MEASURE_MS = 3000;

/** Measuring takes a while, and every conversation fails at once. */
let recent: { folder: string; advice: Promise<string> } | undefined;

/** The disk of the data folder is full. The message says what to clear. */
export class FullDiskError extends Refusal {
  constructor(message: string) {
    super('storage', message);
  }
}

/** Whether `error` came from a full disk under the data `folder`. */
export const isFullDisk = (error: unknown, folder: string): boolean =>
  [error, Object(error).cause].some((each) => FAILED_WRITE.test(messageOf(each))) && !hasRoom(folder);

/** A `FullDiskError` if that is what `error` comes to. Otherwise `error` itself. */
export async function explainFullDisk(error: unknown, folder: string): Promise<unknown> {
  if (!isFullDisk(error, folder)) return error;
  if (recent?.folder !== folder) {
    recent = { folder, advice: whatToClear(folder) };
    setTimeout(() => (recent = undefined), MEASURE_MS).unref();
  }
  return new FullDiskError(`The disk of the data folder is full. ${await recent.advice}`);
}

export function hasRoom(folder: string): boolean {
  if (!existsSync(folder)) return true;
  const { bavail, bsize, files, ffree } = statfsSync(folder);
  // A disk can also run out of inodes, unless it keeps no count of them.
  return bavail * bsize >= FULL_BELOW && (files === 0 || ffree > 0);
}

async function whatToClear(folder: string): Promise<string> {
  const sandbox = join(folder, 'sandbox');
  const conversations = existsSync(sandbox) ? readdirSync(sandbox) : [];
  const temporary = await largestOf(
    conversations.flatMap((id) => ['tmp', 'home'].map((name) => join(sandbox, id, name))),
  );
  if (temporary)
    return `Commands have left temporary files in ${temporary}. Delete the conversation whose id is in such a path, or empty that folder.`;
  const own = await largestOf(readdirSync(folder).map((name) => join(folder, name)));
  const share = own ? `Muster keeps most in ${own}` : 'Muster itself keeps little there';
  return `Remove other files from the disk that holds ${folder}. ${share}.`;
}

/** The largest of `paths` in words, with their sizes. Empty if none reaches a megabyte. */
async function largestOf(paths: string[]): Promise<string> {
  if (paths.length === 0) return '';
  const du = await runProgram(program('du'), ['-sk', ...paths], { timeoutMs: MEASURE_MS }).catch(() => undefined);
  return [...String(du?.stdout ?? '').matchAll(/^(\d+)\t(.+)$/gm)]
    .map(([, kilobytes, path]) => ({ path, megabytes: Math.floor(Number(kilobytes) / 1024) }))
    .filter(({ megabytes }) => megabytes > 0)
    .sort((a, b) => b.megabytes - a.megabytes)
    .slice(0, NAMED_FOLDERS)
    .map(({ path, megabytes }) => `${path} (${megabytes} MB)`)
    .join(', ');
}
