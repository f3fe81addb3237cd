import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { readGlobalGitFile } from '../../../server/workspace/git/global-files.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { git } from '../sandbox/support.ts';

afterEach(() => vi.unstubAllEnvs());

test("the global ignore list is the one that git would use, whatever a repository's settings name", async () => {
  const home = tempFolder({ '.config/git/ignore': 'usual', 'xdg/git/ignore': 'moved', named: 'named', key: 'private' });
  const project = tempFolder();
  git(project, 'init', '-q');
  git(project, 'config', 'core.excludesFile', join(home, 'key'));
  vi.stubEnv('HOME', home);
  vi.stubEnv('GIT_CONFIG_GLOBAL', undefined);
  vi.stubEnv('XDG_CONFIG_HOME', '');
  expect(await readGlobalGitFile('ignore', project)).toBe('usual');
  vi.stubEnv('XDG_CONFIG_HOME', join(home, 'xdg'));
  expect(await readGlobalGitFile('ignore', project)).toBe('moved');
  writeFiles(home, { '.gitconfig': '[include]\npath = more', more: '[core]\nexcludesFile = ~/named' });
  expect(await readGlobalGitFile('ignore', project)).toBe('named');
});

test('a relative setting names a file of the project, which is not read through a link', async () => {
  const home = tempFolder({ '.gitconfig': '[core]\nexcludesFile = .ignored', key: 'private' });
  const [plain, linked] = [tempFolder({ '.ignored': 'own' }), tempFolder()];
  symlinkSync(join(home, 'key'), join(linked, '.ignored'));
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(home, '.gitconfig'));
  expect(await readGlobalGitFile('ignore', plain)).toBe('own');
  expect(await readGlobalGitFile('ignore', linked)).toBe('');
});
