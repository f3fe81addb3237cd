import type { Image } from '../../shared/records.ts';
import type { Feature, Host } from '../feature.ts';

export interface Files extends Feature {
  /** Refuses a path that is not a file that the user may attach, and gives the content of those that are images. */
  readAttachments(workspace: string, paths: string[]): Image[];
}

export function createFiles(_host: Host): Files {
  return { readAttachments: () => [] };
}
