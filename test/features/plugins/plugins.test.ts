import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startSkills } from '../../library/skills/support.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { prepare } from '../../support/muster.ts';
import { inTerminal } from '../../support/terminal.ts';
import { pluginFiles } from './support.ts';

const post = async (muster, path, body) =>
  (await muster.api(path, { method: 'POST', body: JSON.stringify(body) })).json();

async function install(muster, source) {
  const { id } = await post(muster, '/plugin-previews', { source });
  return post(muster, '/plugins', { id });
}

test('a plugin that is added while a team runs works from its next turn, until it is removed', async () => {
  const { muster, team, say, use, run } = await startSkills();
  await say('Hello');
  const added = await muster.launch(['plugins', 'add', tempFolder(pluginFiles('tea'))]).ended;
  expect(added.stdout).toMatch(/Hooks.*PreToolUse.*guard\.sh.*\/tea:brew.*brew\.sh.*tea:steep.*tea:taster.*Installed/s);
  expect(added.stdout).toContain("tea:taster: A plugin's agent cannot set permissionMode");

  const { text, last } = await say('/brew green');
  expect(last).toContain('Brewing green');
  expect(text).toContain('tea:steep');
  for (const name of ['tea:steep', 'steep', 'tea:steeping'])
    expect((await use('activate_skill', { name })).output).toContain('Steps of steep.');
  const writeCoffee = () => use('write_file', { path: 'cup.txt', content: 'coffee' });
  expect((await writeCoffee()).output).toContain('Only tea here');
  await use('assign', { to: 'tea:taster', task: 'Taste it', wait: true });
  expect(muster.model.requests.filter(({ text }) => text.includes('You taste.'))).toHaveLength(1);

  expect((await muster.launch(['plugins', 'remove', 'tea']).ended).code).toBe(0);
  await expect(team.send('/brew green')).rejects.toThrow('There is no command /brew');
  await writeCoffee();
  expect(await run('cat cup.txt')).toContain('coffee');
});

test('nothing counts before it is installed, and what is installed is what was shown', async () => {
  const { muster, team, say } = await startSkills();
  const source = tempFolder({ 'commands/hi.md': 'Say hello', '.claude-plugin/plugin.json': '{"name": "../My Kit"}' });
  const { id, plugin } = await post(muster, '/plugin-previews', { source });
  expect(plugin).toMatchObject({ name: 'my-kit', items: [{ name: '/my-kit:hi', file: 'commands/hi.md' }] });
  await expect(team.send('/hi')).rejects.toThrow('There is no command');
  writeFiles(source, { 'commands/hi.md': 'Say goodbye' });
  await post(muster, '/plugins', { id });
  expect((await say('/hi')).last).toContain('Say hello');
  for (const again of [id, '../plugins'])
    expect((await post(muster, '/plugins', { id: again })).error.code).toBe('not_found');

  writeFiles(muster.data, { 'plugin-data/my-kit/notes': 'Kept' });
  await install(muster, source);
  expect((await say('/hi')).last).toContain('Say goodbye');
  expect(readdirSync(join(muster.data, 'plugin-data/my-kit'))).toEqual(['notes']);
  await muster.api('/plugins/my-kit', { method: 'DELETE' });
  for (const folder of ['plugins', 'plugin-data', 'plugin-previews'])
    expect(readdirSync(join(muster.data, folder))).toEqual([]);
});

test('files read alike however they were saved', async () => {
  const { muster } = await startSkills();
  const clean = pluginFiles('tea');
  const saved = Object.entries(clean).map(([path, text]) => {
    const commented = path.endsWith('.json') ? `// Ours\n${text.replace(/}$/, ', /* last */}')}` : text;
    return [path, `\ufeff${commented.replaceAll('\n', '\r\n')}`];
  });
  const { source, ...expected } = await install(muster, tempFolder(clean));
  for (const encoding of ['utf8', 'utf16le']) {
    const files = Object.fromEntries(saved.map(([path, text]) => [path, Buffer.from(text, encoding)]));
    expect(await install(muster, tempFolder(files))).toMatchObject(expected);
  }
});

test('a broken or unsupported part is named, and harms no other', async () => {
  const { muster, say } = await startSkills();
  const { items } = await install(
    muster,
    tempFolder({
      ...pluginFiles('tea'),
      '.claude-plugin/plugin.json': '{"name": "tea", "skills": "../elsewhere", "agents": 5, "userConfig": {}}',
      'hooks/hooks.json': '{"hooks": {',
      'commands/empty.md': '',
      '.lsp.json': '{}',
    }),
  );
  expect(items.filter(({ cause }) => cause).map(({ state, file, cause }) => `${state} ${file}: ${cause}`)).toEqual([
    'broken commands/empty.md: it has no text',
    expect.stringContaining('unsupported agents/taster.md'),
    expect.stringContaining('broken .claude-plugin/plugin.json: its field agents'),
    'broken .claude-plugin/plugin.json: the path ../elsewhere leads outside the plugin',
    expect.stringMatching(/^broken hooks\/hooks\.json: .*line 1/i),
    'unsupported .lsp.json: Muster runs no language servers',
    expect.stringContaining('does not ask for its options'),
  ]);
  expect((await say('/tea:brew white')).last).toContain('Brewing white');
});

test('the copy holds no credentials, and nothing from outside its source', async () => {
  const { muster, say } = await startSkills();
  const source = tempFolder({ ...pluginFiles('tea'), '.env': 'KEY=1' });
  symlinkSync(join(tempFolder({ 'diary.md': 'Private' }), 'diary.md'), join(source, 'commands/diary.md'));
  symlinkSync(join(source, 'commands/brew.md'), join(source, 'commands/pour.txt'));
  symlinkSync('..', join(source, 'scripts/up'));
  const { items } = await install(muster, source);
  expect(items.filter(({ cause }) => cause?.includes('not copied')).map(({ file }) => file)).toEqual([
    '.env',
    'commands/diary.md',
  ]);
  const isCopied = (path) => existsSync(join(muster.data, 'plugins/tea/files', path));
  expect(['.env', 'commands/diary.md', 'scripts/up/commands/pour.txt'].map(isCopied)).toEqual([false, false, true]);
  expect((await say('/brew black')).last).toContain('Brewing black');
});

test("the set-up report says how to add a plugin that Claude Code's settings switch on", async () => {
  const settings = {
    enabledPlugins: { 'tea@shop': true, 'cake@shop': true, 'pie@shop': false },
    extraKnownMarketplaces: { shop: { source: { source: 'github', repo: 'kits/shop' } } },
  };
  const { muster } = await startSkills({ files: { '.claude/settings.json': JSON.stringify(settings) } });
  await install(muster, tempFolder(pluginFiles('tea')));
  const { items } = await (await muster.api('/set-up')).json();
  expect(items.filter(({ kind }) => kind === 'plugin' || kind === 'command')).toMatchObject([
    { name: '/tea:brew', state: 'in-effect' },
    { name: 'tea', state: 'in-effect' },
    { name: 'cake@shop', cause: expect.stringContaining('muster plugins add kits/shop cake') },
  ]);
});

test('only an owner sees or changes the plugins', async () => {
  const { muster } = await startSkills();
  const { token } = await post(muster, '/tokens', { name: 'ops', access: 'operator', workspaces: [muster.workspace] });
  const headers = { authorization: `Bearer ${token}` };
  for (const request of ['GET /plugins', 'POST /plugins', 'POST /plugin-previews', 'DELETE /plugins/tea']) {
    const [method, path] = request.split(' ');
    expect((await fetch(`${muster.url}/api${path}`, { method, headers })).status).toBe(403);
  }
});

test('on a terminal it asks first', async (context) => {
  const place = await prepare();
  const args = ['plugins', 'add', tempFolder(pluginFiles('tea'))];
  const { shows, type } = inTerminal(context, place, '"$@"; "$@"', args);
  await shows(/guard\.sh.*Install it\? \[y\/N\]/s);
  type('Enter');
  await shows(/Nothing was installed.*Install it\?/s);
  expect(existsSync(join(place.data, 'plugins/tea'))).toBe(false);
  type('y', 'Enter');
  await shows('Installed tea.');
});
