import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { codeOf } from '../../platform/system-errors.ts';
import { attachmentAt } from '../../workspace/files/attachments.ts';
import { confine, type Place } from '../../workspace/files/paths.ts';

export const noSuchFile = (path: string): Refusal =>
  new Refusal('not_found', `There is no file ${clip(path, 300)} in the workspace.`);

/** Where a conversation's team works, and the user's folder if that is another. Agents know a checkout by the project's path. */
export interface TeamFolder {
  conversation: string;
  workspace: string;
  project?: string;
}

/** Confines a path that a client sent to the team's folder and the conversation's attachments. */
export function locate({ dataFolder }: Host, folder: TeamFolder, path: string): Place {
  try {
    return attachmentAt(path, folder.conversation, dataFolder) ?? confine(path, folder, dataFolder);
  } catch (error) {
    throw new Refusal(codeOf(error) ? 'invalid' : 'forbidden', clip(messageOf(error), 1000));
  }
}
