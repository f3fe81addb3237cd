// The ignore rules and attributes that the user has for every repository.
import { readFile } from 'node:fs/promises';
import { devNull, homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { realPath } from '../files/paths.ts';
import { runGit } from './git.ts';

const SETTINGS = { ignore: 'core.excludesFile', attributes: 'core.attributesFile' };
type Name = keyof typeof SETTINGS;

/** As git finds it in `folder`. A repository's own setting does not count, since a command could make it name any file. */
export async function globalGitFile(name: Name, folder: string): Promise<string> {
  const query = ['-C', folder, 'config', '--global', '--includes', '--type=path', SETTINGS[name]];
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name);
  const named = (await runGit(query, { asUser: true }).then(String, () => usual)).trimEnd();
  if (isAbsolute(named)) return named;
  // A command could make a file of the project a link to any other.
  const file = resolve(realPath(folder), named);
  return unlessFails(() => realPath(file)) === file ? file : devNull;
}

/** Empty if there is none. It has one character for each byte. */
export const readGlobalGitFile = async (name: Name, folder: string): Promise<string> =>
  readFile(await globalGitFile(name, folder), 'latin1').catch(() => '');
