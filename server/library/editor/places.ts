// The two folders in which the studio writes the files of one kind.
import { basename, dirname, isAbsolute, join } from 'node:path';
import { Place } from '../../../shared/api/library/studio.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { isInside, realPath } from '../../workspace/files/paths.ts';
import type { DefinitionKind } from '../definitions.ts';

const FILE_NAME = /^(?!\.)[^/\\\p{Cc}\p{Cf}]+$/u;

export function placesOf(definitions: DefinitionKind, dataFolder: string, workspace: string) {
  const roots = { user: dataFolder, workspace: join(workspace, '.muster') };
  const [folder = '', ...below] = definitions.pathFor('name').split('/');
  const folderOf = (place: Place): string => join(roots[place], folder);

  // The user's folder may be a link into their dotfiles. A workspace's links are not the user's choice.
  const realFolderOf = (place: Place): string => (place === 'user' ? realPath(folderOf(place)) : folderOf(place));
  const holds = (place: Place, file: string): boolean =>
    unlessFails(() => isInside(realFolderOf(place), realPath(file))) ?? false;

  return {
    /** The place that a Markdown file really lies in, if any. */
    of: (file: string): Place | undefined =>
      isAbsolute(file) && /\.md$/i.test(file) ? Place.options.find((place) => holds(place, file)) : undefined,

    /** Where a new one goes. */
    fileFor(place: Place, name: string): string {
      if (!name) throw new Refusal('invalid', `Give this ${definitions.kind} a name in its header.`);
      if (!FILE_NAME.test(name) || Buffer.byteLength(name) > 200)
        throw new Refusal(
          'invalid',
          `"${clip(name, 60)}" cannot name a file. Use a short name with no slash and no leading dot.`,
        );
      const file = join(roots[place], definitions.pathFor(name));
      if (holds(place, file)) return file;
      throw new Refusal('forbidden', `${file} leads outside ${folderOf(place)}, so it is not written.`);
    },

    /** The folder that belongs to this file alone, as a skill's does. */
    ownFolder(file: string): string | undefined {
      const isMain = below.length > 1 && basename(file).toLowerCase() === below.at(-1)?.toLowerCase();
      return isMain && basename(dirname(file)) !== folder ? dirname(file) : undefined;
    },
  };
}
