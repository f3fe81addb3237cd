// A nested repository that a command made, as with `git clone`, is the team's to configure and remove, until someone
// else works in it. From then on it is the user's, and commands get a copy of it.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, writeJson } from '../../files/json-file.ts';
import { isFile } from '../../files/paths.ts';
import type { Authorship } from '../authorship.ts';

const DESCRIPTION = "Made by Muster's team.\n";

/** Git in the sandbox starts each new repository from this folder, and so marks it. */
export function writeGitTemplate(folder: string): void {
  for (const name of ['hooks', 'info']) mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, 'info/exclude'), '');
  writeFileSync(join(folder, 'description'), DESCRIPTION);
}

/** Returns a function that says whether a git directory is the team's. `file` lists those that the user has taken over. */
export function createOwnership(file: string, authorship: Authorship): (directory: string) => Promise<boolean> {
  const takenOver = new Set(readJson<string[]>(file, []));
  return async (directory) => {
    const [description, reflog] = [join(directory, 'description'), join(directory, 'logs/HEAD')];
    const isMarked = isFile(description) && readFileSync(description, 'utf8') === DESCRIPTION;
    // A tool with a git library of its own, such as `cargo new`, ignores the template.
    const isMadeByTeam = isMarked || (!existsSync(reflog) && authorship.isTeams(directory));
    if (!isMadeByTeam || takenOver.has(directory)) return false;
    const changes = [reflog, join(directory, 'config')].filter(isFile).map((path) => statSync(path).mtimeMs);
    if (changes.every(authorship.wasWorking)) return true;
    await writeJson(file, [...takenOver.add(directory)]);
    return false;
  };
}
