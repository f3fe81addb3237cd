// Where a conversation's sandbox keeps its files in the data folder.
import { join } from 'node:path';

export function privateFoldersOf(dataFolder: string, conversation: string) {
  const root = join(dataFolder, 'sandbox', encodeURIComponent(conversation).replaceAll('.', '%2E'));
  return { root, home: join(root, 'home'), tmp: join(root, 'tmp') };
}
