import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isFile, isInside, realPath } from '../files/paths.ts';

const MADE_TOGETHER_MS = 60_000;

/** A repository as it was found on disk. */
export interface WorkingTree {
  /** The top of the working tree. */
  top: string;
  /** Its git directory and, for a linked worktree, the one that it shares. */
  folders: [own: string, ...common: string[]];
}

/** The git directory that has its objects, refs and configuration. */
export const commonFolderOf = ({ folders: [own, common = own] }: WorkingTree): string => common;

const textOf = (file: string): string | undefined => (isFile(file) ? readFileSync(file, 'utf8') : undefined);

/** Follows a file, such as a worktree's `.git`, that holds the path of a folder. */
function follow(file: string): string | undefined {
  const path = textOf(file)?.replace(/^gitdir: |\r?\n$/g, '');
  return path && realPath(resolve(dirname(file), path));
}

/** The working tree that a git directory names as its own, as a submodule's does. */
export function treeNamedBy(own: string): string | undefined {
  const settings = ['config.worktree', 'config'].map((name) => textOf(join(own, name))).join('\n');
  const tree = /^\s*worktree = "?(.*?)"?$/m.exec(settings)?.[1];
  return tree && resolve(own, tree);
}

/** `git init --separate-git-dir` leaves no way back. But it makes both ends at once, and no command can backdate a file. */
const wereMadeTogether = (pointer: string, own: string): boolean =>
  basename(own) !== '.git' && Math.abs(lstatSync(pointer).ctimeMs - statSync(own).birthtimeMs) < MADE_TOGETHER_MS;

/** A `.git` that a command wrote, or that came in an archive, may point anywhere. So the other end must agree. */
function belongsTo(top: string, own: string): boolean {
  const pointer = join(top, '.git');
  const pointsBack = () => follow(join(own, 'gitdir')) === pointer || treeNamedBy(own) === top;
  return isInside(top, own) || pointsBack() || wereMadeTogether(pointer, own);
}

/** The repository whose top is `top`. Git is not asked, because its answer depends on files that a command can change. */
export function repositoryAt(top: string): WorkingTree | undefined {
  if (!existsSync(join(top, '.git'))) return undefined;
  const own = follow(join(top, '.git')) ?? realPath(join(top, '.git'));
  const common = follow(join(own, 'commondir')) ?? own;
  const isWhole = isFile(join(own, 'HEAD')) && isFile(join(common, 'config'));
  if (!isWhole || (common !== own && join(common, 'worktrees') !== dirname(own))) return undefined;
  return belongsTo(top, own) ? { top, folders: common === own ? [own] : [own, common] } : undefined;
}

/** The repository that holds `folder`. */
export const repositoryOf = (folder: string): WorkingTree | undefined =>
  repositoryAt(folder) ?? (folder === dirname(folder) ? undefined : repositoryOf(dirname(folder)));
