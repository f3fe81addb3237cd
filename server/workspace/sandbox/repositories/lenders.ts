// A clone made with `--shared` or `--reference` borrows objects from other repositories, so commands must read those
// too. But a command can make a repository that names any lender. So only a list that no command can have written counts.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parentsOf } from '../../files/entries.ts';
import { isFile, isFolder, realPath } from '../../files/paths.ts';

/** Its time is that of the first command that could write in `folder`. */
const markOf = (folder: string, dataFolder: string): string =>
  join(dataFolder, 'sandbox/.workspaces', createHash('sha256').update(folder).digest('hex'));

export function noteFirstCommand(workspace: string, dataFolder: string): void {
  const mark = markOf(workspace, dataFolder);
  if (existsSync(mark)) return;
  mkdirSync(dirname(mark), { recursive: true, mode: 0o700 });
  writeFileSync(mark, '');
}

/** The folders of objects that the git directory may be shown. */
export function lendersOf(directory: string, dataFolder: string): string[] {
  const list = join(directory, 'objects/info/alternates');
  if (!isFile(list) || realPath(list) !== list) return [];
  const marks = parentsOf(list).flatMap(
    (folder) => statSync(markOf(folder || '/', dataFolder), { throwIfNoEntry: false }) ?? [],
  );
  if (marks.some(({ mtimeMs }) => mtimeMs <= statSync(list).ctimeMs)) return [];
  const lines = readFileSync(list, 'utf8').split('\n').filter(Boolean);
  return lines
    .map((line) => resolve(directory, 'objects', line))
    .filter((folder) => isFolder(folder) && realPath(folder) === folder);
}
