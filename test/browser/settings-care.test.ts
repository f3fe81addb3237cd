import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

async function openSettings(context, section, files = {}) {
  const { open } = await startBrowser(context, { expected: /status of 400/ });
  const muster = await startMuster();
  const write = (name, value) => writeFiles(muster.data, { [name]: JSON.stringify(value) });
  for (const [name, value] of Object.entries(files)) write(name, value);
  const tab = await open(muster.link);
  await tab.click('Settings');
  const go = (name) => tab.page.getByRole('link', { name }).click();
  await go(section);
  const saved = (file = 'settings.json') => JSON.parse(readFileSync(join(muster.data, file), 'utf8'));
  /** Waits for the question with this title, and presses one of its buttons. */
  const answer = (title, name) =>
    tab.page.getByRole('dialog', { name: title }).getByRole('button', { name, exact: true }).click();
  async function enter(label, text) {
    await tab.field(label).fill(text);
    await tab.field(label).press('Enter');
  }
  return { tab, go, saved, write, answer, enter };
}

test('secrets and hosts are erased only after a question that names them', async (context) => {
  const settings = {
    hosts: ['mine.example'],
    search: { provider: 'brave', apiKey: 'brave-key-0123456789' },
    grants: { researcher: { hosts: ['wiki.example'], secrets: { WIKI: 'wiki-0123456789' } } },
  };
  const { tab, go, saved, answer, enter } = await openSettings(context, 'Trust and grants', {
    'settings.json': settings,
  });
  await tab.click('Remove the grant to Researcher');
  await tab.sees('This erases wiki.example, the secret WIKI.');
  await tab.isAccessible();
  await answer('Remove the grant', 'Cancel');
  await tab.click('Remove WIKI');
  await answer('Remove the secret WIKI?', 'Cancel');
  await tab.field('Secret’s name').fill('WIKI');
  await enter('Its value', 'another-0123456789');
  await answer('Replace the secret WIKI?', 'Cancel');
  expect(await tab.field('Its value').inputValue()).toBe('another-0123456789');

  await go('Web search');
  await tab.field('Search provider').selectOption('');
  await tab.click('Save');
  await answer('Stop using Brave?', 'Cancel');

  await go('Allowed hosts');
  await tab.click('Restore defaults');
  await tab.sees('This removes mine.example.');
  await answer('Restore the default hosts?', 'Cancel');
  expect(saved()).toEqual(settings);
  expect(await tab.page.getByRole('alert').count()).toBe(0);
  await tab.click('Restore defaults');
  await answer('Restore the default hosts?', 'Restore');
  await expect.poll(saved).toEqual({ ...settings, hosts: undefined });
});

test('a list follows what is changed elsewhere, and a change to it keeps that', async (context) => {
  const { tab, saved, write, enter } = await openSettings(context, 'Allowed hosts', {
    'settings.json': { hosts: ['a.example'] },
  });
  await tab.button('Remove a.example').waitFor();
  write('settings.json', { hosts: ['a.example', 'by-hand.example'] });
  await enter('Host', 'b.example');
  await tab.button('Remove b.example').waitFor();
  expect(saved().hosts).toEqual(['a.example', 'by-hand.example', 'b.example']);
  write('settings.json', { hosts: ['later.example'] });
  await tab.button('Remove later.example').waitFor();
});

test('a model’s key goes to a new host, or is erased, only on the person’s word', async (context) => {
  const entry = { baseUrl: 'http://127.0.0.1:1/v1', apiKey: 'sk-saved-0123456789', model: 'a' };
  const { tab, saved, answer } = await openSettings(context, 'Models', { 'models.json': { models: { a: entry } } });
  const savedEntry = () => saved('models.json').models.a;
  const keyNote = () => tab.field('API key').getAttribute('placeholder');
  await tab.click('Edit a');
  expect(await keyNote()).toContain('Saved');
  await tab.field('Base URL').fill('http://127.0.0.1:2/v1');
  expect(await keyNote()).not.toContain('Saved');
  await tab.click('Save');
  await answer('Erase the saved key?', 'Cancel');
  expect(savedEntry()).toEqual(entry);
  await tab.field('Send the key saved for http://127.0.0.1:1 to the new host').check();
  await tab.click('Save');
  await expect.poll(savedEntry).toEqual({ ...entry, baseUrl: 'http://127.0.0.1:2/v1' });

  await tab.click('Edit a');
  await tab.field('Base URL').fill('http://127.0.0.1:3/v1');
  await tab.click('Save');
  await answer('Erase the saved key?', 'Erase and save');
  await expect.poll(savedEntry).toEqual({ baseUrl: 'http://127.0.0.1:3/v1', model: 'a' });
});

test('an edit of an MCP server changes only what was edited, and asks before its secrets move or go', async (context) => {
  const local = {
    command: 'a',
    args: ['one\ntwo'],
    env: { BANNER: '"a"\nb', API_KEY: 'k-0123456789' },
    includeTools: [],
  };
  const remote = { url: 'http://127.0.0.1:1/mcp', headers: { Authorization: 'Bearer t-0123456789' } };
  const { tab, saved, write, answer, enter } = await openSettings(context, 'MCP servers', {
    'mcp.json': { mcpServers: { local, remote } },
  });
  const servers = () => saved('mcp.json').mcpServers;
  await tab.click('Edit remote');
  await enter('Command or address', 'http://127.0.0.1:2/mcp');
  await answer('Send the saved headers to http://127.0.0.1:2?', 'Cancel');
  await enter('Command or address', 'some-command');
  await answer('Erase the saved headers?', 'Cancel');
  await answer('Edit remote', 'Cancel');
  await tab.click('Edit local');
  await tab.field('Enabled').uncheck();
  await tab.click('Save');
  await expect.poll(servers).toEqual({ local: { ...local, enabled: false }, remote });

  await tab.click('Edit local');
  write('mcp.json', { mcpServers: { local: { command: 'theirs' } } });
  await tab.field('Environment').fill('export A=1');
  await enter('Command or address', 'B="2=3" mine --now');
  await answer('Replace the newer local?', 'Cancel');
  expect(servers().local.command).toBe('theirs');
  await tab.click('Save');
  await answer('Replace the newer local?', 'Replace');
  await expect
    .poll(() => servers().local)
    .toMatchObject({ command: 'mine', args: ['--now'], env: { A: '1', B: '2=3' } });
});

test('a failed Connect does not say "Saved"', async (context) => {
  const { tab } = await openSettings(context, 'MCP servers', {
    'mcp.json': { mcpServers: { a: { command: 'false' } } },
  });
  await tab.click('Connect');
  await tab.sees('Its process ended with code 1');
  expect(await tab.page.getByText('Saved', { exact: true }).count()).toBe(0);
});

test('wrong input is refused with the field’s label, the cause and what to do', async (context) => {
  const { tab, go, enter } = await openSettings(context, 'Allowed hosts');
  const says = (words) => expect.poll(() => tab.page.getByRole('alert').allInnerTexts()).toEqual([words]);
  await enter('Host', 'not!a!host');
  await says('“Host” must be a name such as example.com, *.example.com or example.com:8443, not "not!a!host".');

  await go('Limits and defaults');
  await enter('Team size', '100000000000000000000');
  await says('“Team size” must be at most 9,007,199,254,740,991.');

  await tab.field('Team size').fill('0');
  await tab.field('Team size').blur();
  await says('“Team size” must be more than 0.');

  await go('Web search');
  await tab.field('Search provider').selectOption('searxng');
  await enter('Address', 'localhost:8080');
  await says('“Address” must begin with http:// or https://.');

  await go('People');
  await tab.click('Add a person');
  await enter('Name', ' ');
  await says('“Name” is missing, and must be text.');
  await tab.click('Cancel');

  await go('MCP servers');
  await tab.click('Add a server');
  await tab.field('Name').fill('a');
  await enter('Command or address', 'https://');
  await says('“Command or address” must be a whole address, such as https://example.com/mcp.');
  await enter('Command or address', '{"command": "npx"}');
  await says('“Command or address” takes a command line, not JSON. Write its "command", and then its "args".');
  await tab.field('Command or address').fill('http://127.0.0.1:1/mcp');
  await tab.field('Headers').fill('My key: 1');
  await enter('Command or address', 'http://127.0.0.1:1/mcp');
  await says('“Headers” must have names of one word, such as X-Api-Key.');
  await tab.click('Cancel');

  await go('Models');
  await tab.click('Add an agent');
  await tab.field('Name').fill('a');
  await tab.field('Command').fill('a');
  await enter('Hosts', 'https://a.example/v1, not!a!host');
  await says('“Hosts” must be a name such as example.com, *.example.com or example.com:8443, not "not!a!host".');
  await tab.click('Cancel');
  await tab.click('Add a model');
  await tab.field('Base URL').fill('localhost:8000');
  await tab.click('List models');
  await says('“Base URL” must be a URL that begins with http:// or https://.');
  await tab.click('Close');
  await tab.click('Add a model');
  await enter('Model', 'a');
  await tab.field('API key').and(tab.page.locator(':focus:invalid')).fill('sk-0123456789');
  const more = tab.page.getByText('More', { exact: true });
  await more.click();
  await tab.field('Context window').fill('0');
  await more.click();
  await tab.click('Save');
  await tab.field('Context window').fill('');
  await tab.field('Quirks, as JSON').fill('{"images": "no"}');
  await enter('Model', 'a');
  await says('images in “Quirks, as JSON” must be true or false, not text.');
  await tab.field('Quirks, as JSON').fill('{"images": false');
  await tab.click('Save');
  await says('“Quirks, as JSON” is not valid JSON. Check its quotation marks, commas and brackets.');
  await tab.click('Close');

  await tab.click('Schedules');
  await tab.page.getByRole('button', { name: 'New schedule' }).first().click();
  await tab.field('Task').fill(' ');
  await enter('Name', 'a');
  await says('“Task” is missing, and must be text.');
});
