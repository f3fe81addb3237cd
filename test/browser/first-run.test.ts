import { expect, test } from 'vitest';
import { playScenario } from '../models/providers/scenario.ts';
import { startModel } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

test('a model is tested, saved and used', async (context) => {
  const { open } = await startBrowser(context);
  const model = await startModel({
    unnamed: ({ step, raw }) => (step === 0 ? { status: 401, error: 'No such key.' } : playScenario(raw)),
    leader: ['Hello from the model.'],
  });
  const muster = await startMuster();
  const tab = await open(muster.link);
  await tab.sees('Welcome to Muster');
  await tab.isAccessible();
  await tab.page.getByRole('main').getByRole('button', { name: 'Connect a model' }).click();
  await tab.field('Provider').selectOption('');
  await tab.page.getByLabel('Base URL').fill(model.url);
  await tab.page.getByLabel('API key').fill('sk-typed-in-the-form');
  await tab.page.getByLabel('Model', { exact: true }).fill('small-one');
  await tab.click('Test');
  await tab.sees('No such key.');

  await tab.click('Test');
  await tab.sees('can call tools');
  await tab.sees('It sees images.');
  await tab.sees(/The test used .* tokens in/);
  await tab.isAccessible();
  expect((await (await muster.api('/status')).json()).model).toBeNull();
  await tab.click('Save');
  await tab.say('Hi');
  await tab.reads('Hello from the model.');
  expect(model.requestsOf('leader')[0].body.model).toBe('small-one');
});

test('a model that was connected elsewhere is there when you come back to the tab', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster();
  const waiting = await open(muster.link);
  await waiting.sees('Welcome to Muster');
  const other = await open(`${muster.url}/#/settings/models`);
  await other.page.getByRole('button', { name: 'Add a model' }).first().click();
  await other.field('Provider').selectOption('ollama');
  await other.field('API key').fill(`\${UNSET_KEY}`);
  await other.field('Model').fill('small-one');
  await other.click('Save');
  await other.region('Defaults').getByLabel('Default model').waitFor();
  await other.page.getByRole('dialog').waitFor({ state: 'detached' });

  // Every tab that Playwright drives believes that it always has the focus.
  await waiting.page.evaluate(() => dispatchEvent(new Event('focus')));
  await waiting.sees('What should the team do?');
  await waiting.sees('Its key is the variable UNSET_KEY, which is not set.');
});

test('the demo is labelled and runs to its end on a phone', async (context) => {
  const { open } = await startBrowser(context, { viewport: { width: 360, height: 720 } });
  const muster = await startMuster();
  const tab = await open(muster.link);
  await tab.page.getByRole('main').getByRole('button', { name: 'Watch the demo' }).click();
  const bar = tab.page.getByRole('main').locator('header').first();
  await bar.getByText(/^Demo/).waitFor();
  expect(await bar.evaluate((bar) => bar.scrollWidth - bar.clientWidth)).toBe(0);
  await tab.button('Allow').click({ timeout: 90_000 });
  await tab.reads('That was the demo.');
  await tab.reads(/All \d+ tests pass/);
  expect(await tab.feed.evaluate((feed) => feed.scrollWidth - feed.clientWidth)).toBe(0);
  await tab.click(/^Show team/);
  await tab.agent('Code Reviewer_1').waitFor();
}, 150_000);

test('the start page names refused role files and starts in the chosen mode', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    args: ['--permissions', 'readonly'],
    roles: { 'broken.md': '---js\n{}\n---\nBody' },
    script: { leader: ['Hello.'] },
  });
  const { refused } = await (await muster.api('/roles')).json();
  const tab = await open(muster.link);
  await tab.sees('broken.md');
  await tab.sees(refused[0].reason);

  await tab.button('Permission mode: Read only').waitFor();
  await tab.choose('Permission mode', 'Ask first');
  await tab.say('Go');
  const team = await muster.watch(tab.page.url().split('/').at(-1));
  await team.event('conversation.created', { permissions: 'ask' });
});
