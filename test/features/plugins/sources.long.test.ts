import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseSource } from '../../../server/features/plugins/source.ts';
import { tempFolder } from '../../support/folders.ts';
import { prepare, startMuster } from '../../support/muster.ts';
import { marketplaceFile, pluginFiles, startGitServer } from './support.ts';

test('a source is a folder if there is one, and else a repository', () => {
  const base = tempFolder({ 'kits/tea/SKILL.md': '' });
  expect(parseSource('kits/tea', base)).toEqual({ folder: join(base, 'kits/tea') });
  expect(parseSource('kits/cake#v2', base)).toEqual({ url: 'https://github.com/kits/cake.git', ref: 'v2' });
  expect(parseSource('git@example.com:kits/tea.git', base)).toEqual({ url: 'git@example.com:kits/tea.git' });
  for (const text of ['./missing', '--upload-pack=x', 'ext::sh'])
    expect(() => parseSource(text, base)).toThrow('neither a folder nor a git URL');
});

test('a repository is pinned to a commit until the plugin is added again', async (context) => {
  const { commit } = await startGitServer(context);
  const { launch, data } = await prepare();
  const plugins = (...args) => launch(['plugins', ...args]).ended;
  const pinned = async () => JSON.parse((await plugins('list', '--json')).stdout).plugins.map(({ commit }) => commit);
  const first = commit('tea', pluginFiles('tea'));
  first.git('tag', '-am', 'First', 'v1');
  await plugins('add', first.url);
  const second = commit('tea', { 'scripts/brew.sh': 'echo New' });

  const shown = await plugins('add', first.url, '--dry-run');
  expect(shown.stdout).toContain(`It replaces tea 1.0.0 from ${first.url} at ${first.sha.slice(0, 12)}.`);
  expect(await pinned()).toEqual([first.sha]);
  await plugins('add', first.url);
  expect(await pinned()).toEqual([second.sha]);
  await plugins('add', `${first.url}#v1`);
  expect(await pinned()).toEqual([first.sha]);
  expect(readFileSync(join(data, 'plugins/tea/files/scripts/brew.sh'), 'utf8')).toContain('Brewing');
});

test('a marketplace offers its plugins, and a bad entry or source is refused with its cause', async (context) => {
  const { commit } = await startGitServer(context);
  const muster = await startMuster();
  const preview = async (source, name) =>
    (await muster.api('/plugin-previews', { method: 'POST', body: JSON.stringify({ source, name }) })).json();
  const other = commit('other', pluginFiles('deep', 'kits/deep'));
  commit('other', { 'later.txt': '' });
  const entries = [
    { name: 'near', source: './plugins/near', description: 'Close by' },
    { name: 'bare', source: 'bare', commands: './extra.md' },
    { name: 'deep', source: { source: 'git-subdir', url: other.url, path: 'kits/deep', ref: 'main', sha: other.sha } },
    { name: 'escape', source: '../..' },
    { name: 'local', source: { source: 'url', url: `file://${other.folder}` } },
    { name: 'packed', source: { source: 'npm', package: 'packed' } },
  ];
  const { folder } = commit('shop', {
    ...marketplaceFile([null, ...entries], { metadata: { pluginRoot: './plugins' } }),
    ...pluginFiles('near', 'plugins/near'),
    'plugins/bare/extra.md': 'Extra',
    'common/shared.md': 'Shared',
  });
  symlinkSync('../../../common/shared.md', join(folder, 'plugins/near/commands/shared.md'));
  const { url, sha } = commit('shop', {});

  expect((await preview(url)).choices.map(({ name }) => name)).toEqual(entries.map(({ name }) => name));
  for (const [args, cause] of [
    [[url, 'escape'], 'leads outside its source'],
    [[url, 'local'], 'does not give the URL of a remote repository'],
    [[url, 'packed'], 'installs only from folders and git'],
    [[url, 'none'], 'lists no plugin none'],
    [[`${url}#nowhere`], "could not be fetched: couldn't find remote ref nowhere"],
    [[tempFolder({ 'notes.txt': '' })], 'is no plugin'],
    [[tempFolder({ '.claude-plugin/marketplace.json': '{' })], 'marketplace.json cannot be read'],
  ])
    expect((await preview(...args)).error.message).toContain(cause);
  expect(readdirSync(join(muster.data, 'plugin-previews'))).toEqual([]);

  const { plugin: near } = await preview(url, 'near');
  expect([near.commit, near.items.map(({ name }) => name)]).toEqual([sha, expect.arrayContaining(['/near:shared'])]);
  expect((await preview(url, 'bare')).plugin.items).toMatchObject([{ name: '/bare:extra' }]);
  expect((await preview(url, 'deep')).plugin).toMatchObject({ name: 'deep', source: other.url, commit: other.sha });
});
