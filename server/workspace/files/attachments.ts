// Where uploads are kept. Other people's teams may work in the same workspace, so each conversation has a folder in the
// data folder, which only its own agents and commands can read.
import { basename, dirname, join, normalize } from 'node:path';
import type { Place } from './paths.ts';

const ATTACHMENTS = 'attachments';

export const attachmentsOf = (dataFolder: string, conversation: string): string =>
  join(dataFolder, ATTACHMENTS, conversation);

/**
 * The conversation's own file, if `path` is that of an attachment. Only the last name counts, because a fork's messages
 * still name the folder of the conversation that it came from.
 */
export function attachmentAt(path: string, conversation: string, dataFolder: string): Place | undefined {
  const plain = normalize(path);
  if (dirname(dirname(plain)) !== join(dataFolder, ATTACHMENTS) || path.includes('\0')) return undefined;
  const file = join(attachmentsOf(dataFolder, conversation), basename(plain));
  return { file, name: file };
}
