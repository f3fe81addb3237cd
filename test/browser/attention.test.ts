import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';

const run = (command) => call('run_command', { command });

function addModel(muster, name) {
  const entry = { baseUrl: muster.model.url, model: name };
  return muster.api('/models/entry', { method: 'PUT', body: JSON.stringify({ name, entry }) });
}

test('an approval is refused with a comment, remembered, forgotten, and settled by a change of mode', async (context) => {
  const { open } = await startBrowser(context);
  const write = (content) => call('write_file', { path: 'notes.txt', content });
  const muster = await startMuster({
    args: ['--permissions', 'ask'],
    script: { leader: [run('touch made'), write('one\n'), write('two\n'), 'Written.', write('three\n'), 'Again.'] },
  });
  const notes = () => readFileSync(join(muster.workspace, 'notes.txt'), 'utf8');
  const tab = await open(muster.link);
  await tab.choose('Who works', 'Generalist');
  await tab.say('Go');
  const team = await muster.watch(tab.page.url().split('/').at(-1));
  const { reason } = await team.event('approval.requested');
  for (const text of ['Generalist wants to run a command', reason, 'touch made'])
    await tab.needsYou.getByText(text).first().waitFor();
  await tab.field('Comment').fill('Write a note instead.');
  await tab.click('Refuse');

  const card = tab.region('Generalist wants to change a file');
  await expect.poll(() => card.locator('ins bdo').innerText()).toBe('one');
  await expect.poll(() => card.getByRole('listitem').innerText()).toBe('Change ./notes.txt');
  expect(muster.model.requests[1].last).toContain('Write a note instead.');
  expect(existsSync(join(muster.workspace, 'made'))).toBe(false);
  await tab.isAccessible();
  await tab.click('Allow for this conversation');
  await tab.reads('Written.');
  expect(notes()).toBe('two\n');

  await tab.click('Permission mode: Ask first');
  await tab.page.getByRole('dialog').getByText('./notes.txt').waitFor();
  await tab.isAccessible();
  await tab.click('Forget these');
  await tab.say('Once more');
  await expect.poll(() => card.locator('del bdo').innerText()).toBe('two');
  await tab.choose('Permission mode', 'Edit workspace');
  await tab.reads('Again.');
  expect(notes()).toBe('three\n');
});

test('the inbox answers for every conversation, counts in the title and notifies', async (context) => {
  const { open, profile } = await startBrowser(context);
  // The desktop is outside the browser, and every headless tab claims the focus.
  await profile.addInitScript(() => {
    window.shown = [];
    window.notifications = {};
    document.hasFocus = () => false;
    window.Notification = class {
      static permission = 'granted';
      static requestPermission = async () => 'granted';
      constructor(title, { body }) {
        window.shown.push(`${title}: ${body}`);
        window.notifications[title] = this;
      }
      close() {}
    };
  });
  const openings = { Build: run('touch built'), Paint: call('ask', { to: 'user', question: 'Which colour?' }) };
  const muster = await startMuster({
    script: {
      leader: ({ last, body }) =>
        body.messages.some(({ role }) => role === 'tool') ? 'Finished.' : openings[/Build|Paint/.exec(last)[0]],
    },
  });
  const tab = await open(muster.link);
  await tab.click('Inbox');
  await tab.sees('Nothing waits for you');
  await tab.click('Notify me');
  await tab.field('Desktop notifications').click();
  await tab.click('Inbox');

  const teams = {};
  for (const title of ['Build', 'Paint', 'Paint again']) {
    teams[title] = await muster.create({ role: 'generalist', permissions: 'ask' });
    await teams[title].send(title);
  }
  await expect.poll(() => tab.page.title()).toBe('(3) Inbox · Muster');
  await tab.region('Paint again').getByText('Which colour?').waitFor();
  await tab.isAccessible();
  expect(await tab.page.evaluate(() => window.shown)).toContain('Build: An approval or a question waits for you.');

  await tab.region('Build').getByRole('button', { name: 'Allow', exact: true }).click();
  await expect.poll(() => existsSync(join(muster.workspace, 'built'))).toBe(true);
  await tab.region('Paint').getByLabel('Your answer').fill('Teal');
  await tab.page.keyboard.press('Enter');
  await tab.region('Paint').waitFor({ state: 'detached' });
  await tab.page.getByRole('main').locator('div:focus').waitFor();
  await teams.Paint.event('message.queued', { kind: 'answer', text: 'Teal' });
  await expect.poll(() => tab.page.title()).toBe('(1) Inbox · Muster');

  // The conversation's page takes over the inbox's subscription.
  await tab.region('Paint again').getByRole('link').click();
  await tab.feed.waitFor();
  // A notification leads to the very request.
  await tab.page.evaluate(() => window.notifications['Paint again'].onclick());
  await tab.page.locator('section[aria-current]').getByText('Which colour?').waitFor();
  const { conversation, state } = teams['Paint again'];
  expect(new URL(tab.page.url()).hash).toBe(`#/c/${conversation}/request/${state.requests[0].message}`);
  await tab.click('Skip');
  await tab.reads('Finished.');
  await expect.poll(() => tab.page.title()).toBe('Paint again · Muster');
  await expect.poll(() => tab.page.evaluate(() => window.shown)).toContain('Build: The team has finished.');
});

test('a budget in dollars leads to the prices, and is then raised', async (context) => {
  const { open } = await startBrowser(context);
  const usage = { prompt_tokens: 1_000_000, completion_tokens: 0 };
  const muster = await startMuster({
    script: { leader: [[call('list_files', { pattern: '*' }), { usage }], 'All done.'] },
  });
  await addModel(muster, 'house');
  const team = await muster.create({ model: 'house', budget: { usd: 1 } });
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  await tab.say('Go');
  await tab.click('Set prices');
  await tab.click('Edit house');
  await tab.field('Context window').fill('10000000');
  await tab.field('Input').fill('2');
  await tab.field('Output').fill('8');
  await tab.click('Save');
  await tab.sees('$2 in, $8 out');

  await tab.page.goBack();
  await tab.click('Resume');
  await tab.field('New total in dollars').fill('7.5');
  await tab.isAccessible();
  await tab.click('Resume');
  await tab.reads('All done.');
  expect(team.state.budgetUsd).toBe(7.5);
});

test('a model that fails can be switched where the team paused', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    script: { leader: ({ body }) => (body.model === 'spare' ? 'Spare here.' : { status: 401, error: 'Key revoked.' }) },
  });
  await addModel(muster, 'spare');
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.needsYou.getByText('Key revoked.').waitFor();
  await tab.choose('Model', 'spare');
  await tab.reads('Spare here.');
});
