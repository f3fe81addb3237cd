import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { program } from '../workspace/programs.ts';
import { SENSITIVE_GLOBS } from '../workspace/protected.ts';

/** Packages bring certificates and test keys that they need, and that are nobody's secret. */
const GLOBS = [...SENSITIVE_GLOBS, '!node_modules/', '!site-packages/', '!.git/'].map((glob) => `--iglob=${glob}`);

/** The entries of a program's NUL-separated output. Both programs use exit codes for "nothing found". */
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

/**
 * The `.env` and key files in `folder` that commands must not read. One whose content git holds is left out:
 * `git show` gives it away anyhow, and hidden it would look changed and make `git add` fail.
 */
export async function sensitiveFiles(folder: string, signal: AbortSignal): Promise<string[]> {
  const search = ['--no-config', '--files', '--null', '--hidden', '--no-ignore', ...GLOBS];
  const names = await entriesFrom(rgPath, search, folder, signal);
  if (names.length === 0) return [];
  const list = ['-c', 'core.fsmonitor=false', '--literal-pathspecs', 'ls-files', '--stage', '-z', '--', ...names];
  const hidden = new Set(names);
  for (const entry of await entriesFrom(program('git'), list, folder, signal).catch(() => [])) {
    const [, id, name = ''] = /^\d+ (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    if (hidden.has(name) && id === (await blobId(join(folder, name)).catch(() => ''))) hidden.delete(name);
  }
  return [...hidden].map((name) => join(folder, name));
}
