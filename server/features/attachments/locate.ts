import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { codeOf } from '../../platform/system-errors.ts';
import { confine, type Place } from '../../workspace/files/paths.ts';

export const noSuchFile = (path: string): Refusal =>
  new Refusal('not_found', `There is no file ${clip(path, 300)} in the workspace.`);

/** Confines a path that a client sent. */
export function locate(host: Host, workspace: string, path: string): Place {
  try {
    return confine(path, { workspace }, host.dataFolder);
  } catch (error) {
    throw new Refusal(codeOf(error) ? 'invalid' : 'forbidden', clip(messageOf(error), 1000));
  }
}
