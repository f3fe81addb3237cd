// Where a conversation's sandbox keeps its files in the data folder.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isInside, movePath } from '../files/paths.ts';

export function privateFoldersOf(dataFolder: string, conversation: string) {
  const root = join(dataFolder, 'sandbox', encodeURIComponent(conversation).replaceAll('.', '%2E'));
  return { root, home: join(root, 'home'), tmp: join(root, 'tmp') };
}

/** Where a command's `path` is kept, if it lies in the home or temporary folder that Linux gives the conversation. */
export function privatePathOf(path: string, { home, tmp }: { home: string; tmp: string }): string | undefined {
  const mounts = Object.entries({ [homedir()]: home, '/tmp': tmp, '/var/tmp': tmp });
  const mount = mounts.find(([shownAt]) => shownAt !== '/' && isInside(shownAt, path));
  return mount && process.platform === 'linux' ? movePath(path, ...mount) : undefined;
}

/** Has a file for each mirror that is in use, so that the next server can finish the work of one that was killed. */
export const openMirrorsIn = (dataFolder: string): string => join(dataFolder, 'sandbox/.mirrors');
