import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { isInside } from '../../workspace/files/paths.ts';

export const pathFolders = (): string[] => [...new Set(process.env.PATH?.split(delimiter).filter(isAbsolute))];

/** `npx` and virtual environments put a project's folders on PATH, and a sandboxed command can write those. */
const isProjects = (folder: string): boolean =>
  /\/(node_modules|\.?v?env)\//.test(folder) || (process.cwd() !== '/' && isInside(process.cwd(), folder));

/** Where a program is that Muster itself may run, outside the sandbox. */
export const findProgram = (name: string): string | undefined =>
  pathFolders()
    .filter((folder) => !isProjects(folder))
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));

/** The same, or else a path that fails as a missing program does. */
export const program = (name: string): string => findProgram(name) ?? join('/usr/bin', name);
