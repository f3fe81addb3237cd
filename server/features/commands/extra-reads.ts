// The `read` argument: files and folders that the sandbox hides, and shows to one command if the user agrees.
import { existsSync, lstatSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Scope, ToolContext } from '../../team/tool.ts';
import { inFolder } from '../../workspace/files/disk.ts';
import { expandHome, isFile, isFolder, isInside, movePath, realPath } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { privateFoldersOf, privatePathOf } from '../../workspace/sandbox/places.ts';
import { holdsUserFiles } from '../../workspace/sandbox/system.ts';

function check(given: string, path: string, { project, workspace }: Scope, dataFolder: string): void {
  if (!isFile(path) && !isFolder(path)) throw new Error(`${given} is not a file or folder, so it needs escalate.`);
  if (isInside(workspace, path)) return;
  if (isInside(dataFolder, path))
    throw new Error(`${given} is in Muster's private data folder, which no tool may use.`);
  if (/^\/(proc|dev)(\/|$)/.test(path))
    throw new Error(`The sandbox has its own ${given}. The real one needs escalate.`);
  if (holdsUserFiles(path) || isInside(path, workspace) || isInside(path, project) || isInside(path, dataFolder))
    throw new Error(`${given} holds too much. Name the files or folders in it that the command needs.`);
}

/** Each path as it was given and as it really is, since the command may use either. */
export function pathsToRead(given: string[], scope: Scope, dataFolder: string): Map<string, string> {
  const paths = given.map((each): [string, string] => {
    const wanted = resolve(scope.project, expandHome(each));
    // What a checkout lacks is read from the project.
    const named = [movePath(wanted, scope.project, scope.workspace), wanted].find((path) => existsSync(path));
    if (!named) throw new Error(`${each} does not exist, so leave it out of read.`);
    const real = realPath(named);
    check(each, real, scope, dataFolder);
    return [named, real];
  });
  return new Map(paths);
}

/** It is judged as `read_file` would be, so a role's rules and remembered approvals hold for both. */
export async function askToRead(paths: Map<string, string>, { workspace, consent }: ToolContext): Promise<void> {
  for (const path of paths.values()) {
    const target = isInside(workspace, path) ? relative(workspace, path) || '.' : path;
    const risk = isSensitive(target) ? 'may hold credentials' : 'is hidden from commands';
    await consent({ kind: 'read', target, caution: `${target} ${risk}. A command would read it, in the sandbox.` });
  }
}

function removeIfEmpty(path: string): void {
  const stats = lstatSync(path);
  if (stats.isDirectory()) rmdirSync(path);
  else if (stats.size === 0) rmSync(path);
}

/**
 * A mount leaves an empty file or folder in the conversation's own home, /tmp or checkout, which the next command would take for
 * the real one. Returns the function that removes those, once the command has ended.
 */
export function trackMountPoints(paths: Map<string, string>, scope: Scope, dataFolder: string) {
  const { conversation, project, workspace } = scope;
  const folders = privateFoldersOf(dataFolder, conversation);
  const pointOf = (path: string) =>
    isInside(project, path) ? movePath(path, project, workspace) : privatePathOf(path, folders);
  const points = [...paths].flat().flatMap((path) => pointOf(path) ?? []);
  const made = points.filter((point) => !existsSync(point));
  const remove = (point: string) =>
    inFolder(dirname(point), async (held) => removeIfEmpty(join(held, basename(point))));
  return () => Promise.allSettled(made.filter(existsSync).map(remove));
}
