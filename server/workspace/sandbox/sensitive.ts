import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { program } from '../../platform/processes/programs.ts';
import { isInside } from '../files/paths.ts';
import type { Authorship } from './repositories/authorship.ts';
import { walk } from './walk.ts';

/** Each is a mount, and bubblewrap's time grows with the square of their number. */
const MAX_COVERS = 500;

/** The entries of a program's NUL-separated output. An exit code means that it found nothing. */
const entriesFrom = (file: string, args: string[], cwd: string, signal: AbortSignal): Promise<string[]> =>
  new Promise((resolve, reject) => {
    execFile(file, args, { cwd, signal, maxBuffer: 64 * 1024 * 1024 }, (error, stdout) =>
      error && typeof error.code !== 'number' ? reject(error) : resolve(stdout.split('\0').slice(0, -1)),
    );
  });

async function blobId(file: string): Promise<string> {
  const bytes = await readFile(file);
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** `git show` gives away what git holds anyhow, and hidden it would look changed and make `git add` fail. */
async function notInGit(folder: string, files: string[], signal: AbortSignal): Promise<string[]> {
  if (files.length === 0) return [];
  const hidden = new Set(files.map((file) => relative(folder, file)));
  const list = ['-c', 'core.fsmonitor=false', '--literal-pathspecs', 'ls-files', '--stage', '-z', '--', ...hidden];
  for (const entry of await entriesFrom(program('git'), list, folder, signal).catch(() => [])) {
    const [, id, name = ''] = /^\d+ (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    if (hidden.has(name) && id === (await blobId(join(folder, name)).catch(() => ''))) hidden.delete(name);
  }
  return [...hidden].map((name) => join(folder, name));
}

function fileBehind(path: string): string[] {
  try {
    return statSync(path).isFile() ? [realpathSync.native(path)] : [];
  } catch {
    return [];
  }
}

/** Where there are too many files to cover, the deepest folder that holds most of them stands for those. */
function fewEnough(top: string, paths: string[]): string[] {
  if (paths.length <= MAX_COVERS) return paths;
  const counts = new Map<string, number>();
  for (const path of paths)
    for (let folder = dirname(path); folder !== top; folder = dirname(folder))
      counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const most = [...counts.values()].reduce((a, b) => Math.max(a, b), 0);
  const [crowded] = [...counts]
    .flatMap(([folder, count]) => (count > Math.max(most / 2, 20) ? [folder] : []))
    .sort((a, b) => b.length - a.length);
  if (crowded) return fewEnough(top, [crowded, ...paths.filter((path) => !isInside(crowded, path))]);
  throw new Error(
    `The sandbox can hide ${MAX_COVERS} .env and key files, and ${top} has more. Ask the user to move them into one folder, or use escalate.`,
  );
}

/** What a conversation remembers from one command to the next, so that no command frees anything for a later one. */
export interface Memory extends Pick<Authorship, 'isOwn'> {
  protected: Set<string>;
  hidden: Set<string>;
}

/** The `.env` and key files in `top` that commands must not read, and the repositories that they did not make. */
export async function survey(top: string, { hidden, isOwn }: Memory, signal: AbortSignal) {
  const found = await walk(top, signal);
  const strangers = (paths: string[]): string[] => paths.filter((path) => !isOwn(path));
  const earlier = [...hidden].filter((path) => isInside(top, path));
  const behind = [...strangers(found.links), ...earlier].flatMap(fileBehind).filter((path) => isInside(top, path));
  // Nobody can tell what a closed folder holds, so it is shut whole.
  const shut = found.closed.filter((folder) => !isOwn(folder) || earlier.some((path) => isInside(folder, path)));
  const files = [...strangers(found.files), ...behind].filter((path) => !shut.some((folder) => isInside(folder, path)));
  const secret = [...shut, ...(await notInGit(top, files, signal))];
  for (const path of earlier) hidden.delete(path);
  for (const path of secret) hidden.add(path);
  return {
    sensitive: fewEnough(top, secret),
    repositories: strangers(found.gits).map((path) => dirname(path)),
  };
}
