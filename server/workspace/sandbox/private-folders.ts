// A conversation's own home and temporary folders, with the harmless part of the user's settings for their tools.
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { bytesOf, toPath } from '../files/paths.ts';
import { ignorePatternOf, MUSTERS_IDENTITY, runGit } from '../git/git.ts';
import { readGlobalGitFile } from '../git/global-files.ts';
import { type Entry, entriesIn, formatEntries } from '../git/settings.ts';
import { writeGitTemplate } from './repositories/ownership.ts';
import { usersToolSettings } from './toolchains/mirrors.ts';
import { setUpPackageManagers } from './toolchains/package-managers.ts';

/**
 * The settings that decide what git's commands do. Without a filter such as LFS, git would silently stage a file as it
 * is, and without the user's hooks a commit would skip their checks.
 */
const GIT_KEYS = `^(${[
  'user\\.(name|email)',
  'init\\.defaultbranch',
  'core\\.(autocrlf|eol|hookspath)',
  '(filter|alias)\\..*',
  'merge\\.(ff|.*\\.driver)',
  'pull\\.(ff|rebase)',
  'rebase\\.auto.*',
  'safe\\.directory',
].join('|')})$`;

export type PrivateFolders = Awaited<ReturnType<typeof createPrivateFolders>>;

/** `shownAt` is where commands find the settings, if that is not where they are. */
export async function createPrivateFolders(root: string, workspace: string, shownAt = join(root, 'settings')) {
  const [home, tmp, settings] = [join(root, 'home'), join(root, 'tmp'), join(root, 'settings')];
  const [store, hasMounts] = [join(root, 'store'), shownAt !== settings];
  const toolSettings = usersToolSettings();
  const managers = setUpPackageManagers(toolSettings, store, hasMounts);
  // Only a new home is filled, since a command may have left links or its own settings in an old one.
  const isNew = !existsSync(home);
  await Promise.all([home, tmp, settings, store].map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));
  for (const [name, text] of isNew ? managers.files : []) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), text);
  }

  const query = ['config', '--global', '--includes', '--null', '--get-regexp', GIT_KEYS];
  const [stdout, gitignore, gitattributes] = await Promise.all([
    runGit(['-C', workspace, ...query], { asUser: true }).then(String, () => ''),
    readGlobalGitFile('ignore', workspace),
    readGlobalGitFile('attributes', workspace),
  ]);
  // An alias that runs a shell command may hold a login.
  const usersGit = entriesIn(stdout).filter(([key, value]) => !(key.startsWith('alias.') && value.startsWith('!')));
  const hooks = usersGit.findLast(([key]) => key === 'core.hookspath')?.[1].replace(/^~/, homedir());
  const entries: Entry[] = [
    ['include.path', '/etc/gitconfig'],
    ...Object.entries(MUSTERS_IDENTITY),
    ...usersGit,
    ['init.templatedir', join(shownAt, 'git-template')],
    ['core.attributesfile', join(shownAt, 'gitattributes')],
    ['core.excludesfile', join(shownAt, 'gitignore')],
  ];
  const files = {
    gitattributes: bytesOf(gitattributes),
    gitconfig: formatEntries(entries),
    npmrc: toolSettings.get('.npmrc') ?? '',
  };
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(settings, name), text)));

  writeGitTemplate(join(settings, 'git-template'));

  const homeInside = hasMounts ? homedir() : home;
  const ignored = new Map<string, string>();
  return {
    home,
    tmp,
    settings,
    toolSettings,
    /** More folders of the host that commands use. */
    shared: managers.shared,
    /** The user's own hooks, which git in the sandbox runs too. */
    hooks: hooks && isAbsolute(hooks) ? [resolve(hooks)] : [],
    environment: {
      ...managers.environment,
      // Both files rank below a project's own settings.
      GIT_CONFIG_SYSTEM: join(shownAt, 'gitconfig'),
      npm_config_globalconfig: join(shownAt, 'npmrc'),
      // Java takes the home folder from the list of users, not from HOME. Maven splits its options at spaces.
      GRADLE_USER_HOME: join(homeInside, '.gradle'),
      ...(!/\s/.test(homeInside) && { MAVEN_OPTS: `-Duser.home=${homeInside}` }),
    },
    /** Keeps `git add` from files that it cannot read, and `git clean` from folders that it cannot remove. */
    ignore(top: string, paths: string[]): void {
      const patterns = paths.map((path) => ignorePatternOf(toPath(relative(top, path))));
      const lines = patterns.sort().join('');
      if (ignored.get(top) === lines) return;
      ignored.set(top, lines);
      writeFileSync(join(settings, 'draft'), [gitignore, ...ignored.values()].join('\n'), 'latin1');
      renameSync(join(settings, 'draft'), join(settings, 'gitignore'));
    },
  };
}
