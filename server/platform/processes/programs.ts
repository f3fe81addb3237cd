import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** Without the relative ones, which could be the workspace that agents write to. */
export const pathFolders = (): string[] => [...new Set(process.env.PATH?.split(delimiter).filter(isAbsolute))];

/** `npx` and virtual environments put a project's folders on PATH, and a sandboxed command can write those. */
function isProjectFolder(folder: string): boolean {
  const isBelowStart = process.cwd() !== '/' && `${folder}/`.startsWith(`${process.cwd()}/`);
  return isBelowStart || /\/(node_modules|\.?v?env)\//.test(folder);
}

/** Where to look for a program that runs outside the sandbox, so never in a project's folders. */
export const programFolders = (): string[] => pathFolders().filter((folder) => !isProjectFolder(folder));

export const findProgram = (name: string): string | undefined =>
  programFolders()
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));

/** The same, or else where the system keeps it. If it is not there either, starting it fails with ENOENT. */
export const program = (name: string): string => findProgram(name) ?? join('/usr/bin', name);
