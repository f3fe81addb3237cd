// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how a plugin names its folder
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { roleFile } from '../../support/muster.ts';
import { givenServer, readOnly, smallServer, startWith } from './support.ts';

const withServers = (name, servers, more = '') => roleFile(name, `mcpServers: ${JSON.stringify(servers)}\n${more}`);
const count = call('mcp__shed__count');

test("a role's own server is its agents' alone, and replaces a shared one of its name", async () => {
  const own = smallServer({}, { LABEL: 'the role', SHED_KEY: 'a-key-in-a-role-file' });
  const header = 'tools: Read\ndisallowedTools: mcp__shed__burn';
  const roles = {
    'keeper.md': withServers('Keeper', [{ shed: own.entry }], header),
    'guest.md': withServers('Guest', ['shed'], 'tools: Read'),
    'picky.md': withServers('Picky', ['shed'], 'tools: mcp__shed__fail'),
  };
  const muster = await startWith({ shed: smallServer({}, { LABEL: 'the user' }).entry }, { roles });
  await muster.connectTo('shed');
  expect((await muster.run([count], { role: 'guest' })).results).toEqual(['Counted by the user']);
  expect((await muster.run([], { role: 'picky' })).tools).toEqual(['mcp__shed__fail']);
  expect(own.pids()).toEqual([]);

  const { servers } = await muster.json('POST', '/mcp/shed/connect?role=keeper');
  expect(servers[1]).toMatchObject({ source: 'role', role: 'keeper', state: 'connected' });
  const { results, tools, team } = await muster.run([count], { role: 'keeper' });
  expect(results).toEqual(['Counted by the role']);
  expect(tools).not.toContain('mcp__shed__burn');
  expect(JSON.stringify([team.frames, servers])).not.toContain('a-key-in-a-role-file');
});

test("the server of a workspace's role waits for trust", async () => {
  const shed = smallServer();
  const files = { '.claude/agents/keeper.md': withServers('Keeper', [{ shed: shed.entry }]) };
  const muster = await startWith(undefined, { files });
  expect((await muster.run([], { role: 'keeper' })).text).toContain('until the user trusts it');
  expect((await muster.json('POST', '/mcp/shed/connect?role=keeper')).error.code).toBe('conflict');
  expect(shed.pids()).toEqual([]);
  await muster.json('PATCH', '/settings', { trusted: [muster.workspace] });
  await muster.json('POST', '/mcp/shed/connect?role=keeper');
  expect((await muster.run([count], { role: 'keeper' })).results).toEqual(['Counted by nobody']);
});

test("a plugin's server runs with its folder, under the name that Claude Code gives it", async () => {
  const muster = await startWith();
  const entry = givenServer([readOnly('words')]);
  entry.args.push('${CLAUDE_PLUGIN_ROOT}/prices.json');
  writeFiles(muster.data, { 'plugins/shop/files/.mcp.json': JSON.stringify({ till: entry, bad: {} }) });
  const { servers, refused } = await muster.connectTo('plugin:shop:till');
  expect(servers).toMatchObject([{ source: 'plugin', state: 'connected' }]);
  expect(refused).toMatchObject([{ name: 'plugin:shop:bad' }]);
  const { results } = await muster.run([call('mcp__plugin_shop_till__words')]);
  expect(JSON.parse(results[0]).words).toEqual([join(muster.data, 'plugins/shop/files/prices.json')]);
  expect(existsSync(join(muster.data, 'plugin-data/shop'))).toBe(true);
});

test("a server that Claude Code's settings turn off stays off", async () => {
  const files = {
    '.mcp.json': JSON.stringify({ mcpServers: { on: { command: 'on' }, off: { command: 'off' } } }),
    '.claude/settings.local.json': JSON.stringify({ disabledMcpjsonServers: ['off'] }),
  };
  const muster = await startWith(undefined, { files });
  await muster.json('PATCH', '/settings', { trusted: [muster.workspace] });
  expect((await muster.list()).servers.map(({ state }) => state)).toEqual(['idle', 'disabled']);
});

test('the set-up report and `muster check` say what became of each server, and start none', async () => {
  const shed = smallServer();
  const files = {
    '.mcp.json': JSON.stringify({ mcpServers: { theirs: { command: 'theirs', args: ['--key=a-key-in-a-file'] } } }),
    '.claude/settings.json': JSON.stringify({ enableAllProjectMcpServers: true }),
  };
  const roles = { 'guest.md': withServers('Guest', ['shed', 'gone']) };
  const muster = await startWith({ shed: shed.entry, unset: { url: '${NO_ADDRESS}' }, bad: {} }, { files, roles });
  writeFiles(muster.environment.HOME, { '.claude.json': JSON.stringify({ mcpServers: { shed: {}, elsewhere: {} } }) });
  const { items } = await muster.json('GET', '/set-up');
  const found = items.filter(({ kind }) => kind === 'mcp' || kind === 'setting');
  expect(Object.fromEntries(found.map(({ name, state }) => [name, state]))).toEqual({
    shed: 'in-effect',
    theirs: 'needs-trust',
    unset: 'broken',
    bad: 'broken',
    gone: 'broken',
    elsewhere: 'unsupported',
    enableAllProjectMcpServers: 'unsupported',
  });
  expect(JSON.stringify(items)).not.toContain('a-key-in-a-file');
  const { stdout } = await muster.launch(['check']).ended;
  for (const name of ['theirs', 'unset', 'bad', 'gone', 'elsewhere']) expect(stdout).toContain(name);
  expect(shed.pids()).toEqual([]);
});
