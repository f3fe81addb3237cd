import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

const require = createRequire(import.meta.url);

async function openSettings(context, section, options) {
  const { open } = await startBrowser(context, options);
  const muster = await startMuster();
  const tab = await open(muster.link);
  await tab.click('Settings');
  const go = (name) => tab.page.getByRole('link', { name }).click();
  await go(section);
  const saved = (file = 'settings.json') => JSON.parse(readFileSync(join(muster.data, file), 'utf8'));
  return { muster, tab, go, saved, open };
}

test('the library lists a provider’s models, keeps a key through an edit, and sets the choices', async (context) => {
  const { muster, tab } = await openSettings(context, 'Models');
  const keys = [];
  const provider = createServer((request, response) => {
    keys.push(request.headers.authorization);
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ data: [{ id: 'big-one' }, { id: 'small-one' }] }));
  });
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => provider.close().closeAllConnections());
  const library = async () => (await muster.api('/models')).json();
  async function add(model) {
    await tab.click('Add a model');
    await tab.field('Provider').selectOption('vllm');
    await tab.field('Base URL').fill(`http://127.0.0.1:${provider.address().port}/v1`);
    await tab.field('API key').fill('sk-typed-in-the-form');
    await tab.click('List models');
    await tab.click(model);
    await tab.click('Save');
  }
  for (const model of ['big-one', 'small-one']) {
    await add(model);
    await tab.region(model).waitFor();
  }
  await add('big-one');
  await tab.sees('already has big-one');
  await tab.isAccessible();
  await tab.click('Close');

  await tab.click('Edit big-one');
  await tab.field('Context window').fill('64000');
  await tab.click('Save');
  await tab.region('big-one').getByText('64K window').waitFor();
  await tab.click('Edit big-one');
  keys.length = 0;
  await tab.click('List models');
  await tab.button('small-one').waitFor();
  expect(keys).toEqual(['Bearer sk-typed-in-the-form']);
  await tab.click('Close');

  await tab.field('Members and reviewers').selectOption('small-one');
  await tab.field('Alias').fill('fast');
  await tab.field('Model that it names').selectOption('small-one');
  await tab.click('Add alias');
  await tab.field('Model that is down').selectOption('big-one');
  await tab.field('Model that stands in').selectOption('small-one');
  await tab.click('Add fallback');
  await expect.poll(library).toMatchObject({
    default: 'big-one',
    memberDefault: 'small-one',
    aliases: { fast: 'small-one' },
    fallbacks: { 'big-one': ['small-one'] },
  });
  await tab.isAccessible();

  await tab.click('Remove small-one');
  await tab.click('Remove');
  await tab.button('Remove fast').waitFor({ state: 'detached' });
  expect((await library()).models.map(({ name }) => name)).toEqual(['big-one']);
});

test('an MCP server is added, connected, edited with its secret kept, switched off and removed', async (context) => {
  const { tab, saved } = await openSettings(context, 'MCP servers');
  const everything = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');
  await tab.click('Add a server');
  await tab.field('Name').fill('everything');
  await tab.field('Command or address').fill(`node "${everything} stdio`);
  await tab.click('Save');
  await tab.sees('quotation mark');
  await tab.field('Command or address').fill(`node "${everything}" stdio`);
  await tab.field('Environment').fill('API_TOKEN="tok-0123456789=="\n');
  await tab.isAccessible();
  await tab.click('Save');
  await tab.click('Connect');
  await tab.page.getByRole('button', { name: /\d+ tools/ }).click();
  await tab.sees('mcp__everything__echo');
  await tab.isAccessible();

  await tab.click('Edit everything');
  expect(await tab.field('Environment').inputValue()).not.toContain('tok-0123456789');
  await tab.page.getByText('More', { exact: true }).click();
  await tab.field('Seconds for a call').fill('60');
  await tab.click('Save');
  await expect
    .poll(() => saved('mcp.json').mcpServers.everything)
    .toMatchObject({ args: [everything, 'stdio'], env: { API_TOKEN: 'tok-0123456789==' }, timeoutSeconds: 60 });

  await tab.field('Use MCP servers').click();
  await tab.region('everything').getByText('Off', { exact: true }).waitFor();
  await tab.click('Remove everything');
  await tab.click('Remove');
  await tab.sees('No server yet');
});

test('limits, hosts, search, grants and trust are saved as they change', async (context) => {
  const { muster, tab, go, saved } = await openSettings(context, 'Limits and defaults', { expected: /status of 400/ });
  async function enter(field, text) {
    await field.fill(text);
    await field.press('Enter');
  }
  await tab.field('Permission mode').selectOption('ask');
  await enter(tab.field('Members at work'), '8');
  await expect.poll(saved).toEqual({ permissions: 'ask', limits: { workingMembers: 8 } });
  await tab.isAccessible();
  await enter(tab.field('Members at work'), '');
  await expect.poll(() => tab.field('Members at work').inputValue()).toBe('5');

  await go('Allowed hosts');
  await enter(tab.field('Host'), 'not!a!host');
  await tab.sees('“Host” must be a name such as');
  await enter(tab.field('Host'), 'https://Docs.Example.test/guide');
  await tab.button('Remove docs.example.test').waitFor();
  await tab.click('Remove pypi.org');
  await expect.poll(() => saved().hosts).not.toContain('pypi.org');
  await tab.isAccessible();

  await go('Web search');
  await tab.field('Search provider').selectOption('brave');
  await enter(tab.field('API key'), 'brave-key-0123456789');
  await tab.page.getByPlaceholder('Saved.').waitFor();
  expect(saved().search).toEqual({ provider: 'brave', apiKey: 'brave-key-0123456789' });
  await tab.isAccessible();
  await tab.field('Search provider').selectOption('searxng');
  await enter(tab.field('Address'), 'http://search.example.test');
  await tab.click('Erase and save');
  await expect.poll(() => saved().search).toEqual({ provider: 'searxng', url: 'http://search.example.test' });

  await go('Trust and grants');
  await enter(tab.field('Folder to trust'), `${muster.workspace}/`);
  await tab.field('Role').selectOption('researcher');
  await tab.click('Add grant');
  await enter(tab.field('Host'), 'wiki.example.test');
  await tab.field('Secret’s name').fill('WIKI_TOKEN');
  await enter(tab.field('Its value'), 'wiki-0123456789');
  await tab.button('Remove WIKI_TOKEN').waitFor();
  await expect.poll(saved).toMatchObject({
    trusted: [muster.workspace],
    grants: { researcher: { hosts: ['wiki.example.test'], secrets: { WIKI_TOKEN: 'wiki-0123456789' } } },
  });
  await tab.isAccessible();
  await tab.click('Remove the grant to Researcher');
  await tab.click('Remove');
  await expect.poll(() => saved().grants).toEqual({});
});

test('the chosen theme overrides the system’s, in every tab', async (context) => {
  const { muster, tab, open } = await openSettings(context, 'This browser', { colorScheme: 'dark' });
  const background = ({ page }) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background(tab);
  await tab.isAccessible();
  await tab.field('Theme').selectOption('light');
  await expect.poll(() => background(tab)).toBe('rgb(255, 255, 255)');
  const other = await open(muster.url);
  expect(await background(other)).toBe('rgb(255, 255, 255)');

  await other.page.emulateMedia({ colorScheme: 'light' });
  await tab.field('Theme').selectOption('dark');
  await expect.poll(() => background(other)).toBe(dark);
});

test('a period for keeping conversations takes effect only once it is confirmed', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ settings: { retentionDays: 45 } });
  const days = async () => (await (await muster.api('/settings')).json()).retentionDays;
  const tab = await open(muster.link);
  await tab.page.goto(`${muster.url}/#/settings/limits`);
  const period = tab.field('Keep them');
  await period.selectOption('For 7 days');
  await tab.click('Cancel');
  expect([await period.inputValue(), await days()]).toEqual(['45', 45]);
  await period.selectOption('For 30 days');
  await tab.click('Delete older ones');
  await expect.poll(days).toBe(30);
  await period.selectOption('For ever');
  await expect.poll(days).toBeUndefined();
});
