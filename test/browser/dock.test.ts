import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assign, call, gate, hang, thenNotes } from '../support/model.ts';
import { API_KEY, roleFile, startMuster } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { startBrowser } from './browser.ts';

const usage = { prompt_tokens: 32_000, completion_tokens: 1000, prompt_tokens_details: { cached_tokens: 30_000 } };

test('the dock is a tree with what each agent does, spends and waits on', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    env: { MUSTER_CONTEXT_WINDOW: '100000' },
    roles: { 'manager.md': roleFile('Manager', 'delegates: [worker]') },
    script: {
      leader: thenNotes(call('assign', { to: 'manager', task: 'Manage.' })),
      Manager_1: thenNotes([assign('Dig.', { wait: true }), { usage }]),
      Worker_1: [hang('Digging')],
    },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  const manager = tab.agent('Leader').getByRole('listitem', { name: 'Manager_1' });
  await manager
    .getByRole('listitem', { name: 'Worker_1' })
    .getByText(/Working\s*\d+s/)
    .waitFor();
  for (const words of ['Waits on Worker_1', '3K + 30K cached · cost unknown', '33%'])
    await manager.getByText(words).waitFor();
  await tab.click('Message Worker_1');
  await expect.poll(() => tab.page.getByLabel('Recipient').inputValue()).toBe('Worker_1');

  await tab.click('Inspect Manager_1');
  await tab.click('Message');
  await expect.poll(() => tab.page.getByLabel('Recipient').inputValue()).toBe('Manager_1');
  await tab.page.keyboard.type('Hurry');
  expect(await tab.composer.inputValue()).toBe('Hurry');
  await tab.click('Inspect Worker_1');
  await tab.click('Stop');
  await expect.poll(() => muster.model.requestsOf('Worker_1')[0].aborted).toBe(true);
});

test('an agent opens to its transcript and exact context, and its model can be switched', async (context) => {
  const { open } = await startBrowser(context, { viewport: { width: 1440, height: 1400 } });
  const turn = gate();
  const muster = await startMuster({
    script: {
      leader: thenNotes(['Only the leader says this.', assign('Dig a hole.')]),
      Worker_1: [
        [{ text: 'Digging', until: turn }, call('list_files', { pattern: '*' })],
        ['Dug.', { usage }],
      ],
    },
  });
  const entry = {
    baseUrl: muster.model.url,
    apiKey: API_KEY,
    model: 'big-one',
    prices: { input: 10, cached: 1, output: 50 },
  };
  writeFileSync(join(muster.data, 'models.json'), JSON.stringify({ models: { big: entry } }));
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.click('Inspect Worker_1');
  const sheet = tab.page.getByRole('dialog', { name: 'Worker_1' });
  await sheet.getByText('Digging').waitFor();
  expect(await sheet.innerText()).not.toContain('Only the leader');
  await tab.isAccessible();

  await sheet.getByLabel('Model', { exact: true }).selectOption('big');
  await sheet.getByText('switched to big').waitFor();
  turn.open();
  await sheet.getByText('$0.10').first().waitFor();
  const { body } = muster.model.requestsOf('Worker_1')[1];
  expect(body.model).toBe('big-one');

  await tab.click('Context');
  const sent = sheet.getByRole('region', { name: 'Context' });
  await sent.getByText('Dig a hole.').waitFor();
  for (const { content } of body.messages) await expect.poll(() => sent.textContent()).toContain(content);
  await tab.isAccessible();

  await tab.click('Close');
  await tab.click('Dismiss Worker_1');
  await tab.click('Dismiss');
  await tab.click('1 dismissed');
  await tab.click('Worker_1');
  await tab.click('Context');
  await sent.getByText('Dig a hole.').waitFor();
});

test('a background command shows its live output and can be killed', async (context) => {
  const { open } = await startBrowser(context);
  const command = 'until [ -e go ]; do sleep 0.1; done; echo "now $((6 * 7))"; sleep 600';
  const muster = await startMuster({
    settings: { permissions: 'unrestricted' },
    script: { leader: thenNotes(call('run_command', { command, background: true })) },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.click('Commands 1');
  const commands = tab.page.getByRole('list', { name: 'Background commands' });
  await commands.getByText('No output yet.').waitFor();
  writeFileSync(join(muster.workspace, 'go'), '');
  await commands.getByText('now 42').waitFor();
  await tab.reads('now 42');
  expect(await tab.count('Still running')).toBe(0);
  await tab.isAccessible();
  await commands.getByRole('button', { name: /^Kill/ }).click();
  await tab.sees('Nothing runs in the background.');
});

test('a development server in the sandbox has a link', async (context) => {
  needs(context, 'bwrap');
  const { open } = await startBrowser(context);
  const command = `${process.execPath} -e "http.createServer((_, out) => out.end('Served')).listen(0, '127.0.0.1')"`;
  const muster = await startMuster({
    script: { leader: thenNotes(call('run_command', { command, background: true })) },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.click('Commands 1');
  const url = await tab.page.getByRole('link', { name: /^Port \d+/ }).getAttribute('href');
  expect(await (await fetch(url)).text()).toBe('Served');
});
