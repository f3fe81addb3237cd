// A conversation's own home and temporary folders, and the harmless part of the user's settings for git and npm.
import { renameSync, writeFileSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { ignorePatternOf, runGit } from '../git/git.ts';

/** Without its filter, such as LFS, git would silently stage a file as it is. */
const GIT_KEYS =
  '^(user\\.(name|email)|init\\.defaultbranch|core\\.(autocrlf|eol|(excludes|attributes)file)|filter\\..*)$';
const NPM_REGISTRY = /^(@[\w.-]+:)?registry *= *[^@\n]+$/gm;

const textOf = (file: string): Promise<string> => readFile(file, 'utf8').catch(() => '');

/** A key as a configuration file has it, under its section and subsection. */
const withSectionHeader = (key: string): string =>
  key.replace(/^([^.]+)(?:\.(.*))?\./, (_, section, sub) => `[${section}${sub ? ` ${JSON.stringify(sub)}` : ''}]\n`);

export type PrivateFolders = Awaited<ReturnType<typeof createPrivateFolders>>;

/** `shownAt` is where commands find the settings, if that is not where they are. */
export async function createPrivateFolders(root: string, workspace: string, shownAt = join(root, 'settings')) {
  const [home, tmp, settings] = [join(root, 'home'), join(root, 'tmp'), join(root, 'settings')];
  await Promise.all([home, tmp, settings].map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));

  const query = ['config', '--global', '--includes', '--null', '--get-regexp', GIT_KEYS];
  const stdout = await runGit(['-C', workspace, ...query], { asUser: true }).then(String, () => '');
  const git = new Map([
    ['user.name', 'Muster'],
    ['user.email', 'muster@localhost'],
    ...[...stdout.matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g)].map(
      ([, key = '', value = 'true']) => [key, value] as const,
    ),
  ]);
  const usersFile = (key: string, name: string) =>
    textOf(git.get(key)?.replace(/^~/, homedir()) ?? join(homedir(), '.config/git', name));
  const gitignore = await usersFile('core.excludesfile', 'ignore');
  const gitattributes = await usersFile('core.attributesfile', 'attributes');
  git.set('core.attributesfile', join(shownAt, 'gitattributes'));
  git.set('core.excludesfile', join(shownAt, 'gitignore'));
  const entries = [['include.path', '/etc/gitconfig'], ...git].map(
    ([key = '', value]) => `${withSectionHeader(key)} = ${JSON.stringify(value)}\n`,
  );
  const files = {
    gitattributes,
    gitconfig: entries.join(''),
    npmrc: (await textOf(join(homedir(), '.npmrc'))).match(NPM_REGISTRY)?.join('\n') ?? '',
  };
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(settings, name), text)));

  const ignored = new Map<string, string>();
  return {
    home,
    tmp,
    settings,
    /** Both files rank below a project's own settings. */
    environment: { GIT_CONFIG_SYSTEM: join(shownAt, 'gitconfig'), npm_config_globalconfig: join(shownAt, 'npmrc') },
    /** Keeps `git add` from files that it cannot read, and `git clean` from folders that it cannot remove. */
    ignore(top: string, paths: string[]): void {
      const patterns = paths.map((path) => ignorePatternOf(relative(top, path)));
      const lines = patterns.sort().join('');
      if (ignored.get(top) === lines) return;
      ignored.set(top, lines);
      writeFileSync(join(settings, 'draft'), [gitignore, ...ignored.values()].join('\n'));
      renameSync(join(settings, 'draft'), join(settings, 'gitignore'));
    },
  };
}
