import { expect, test } from 'vitest';
import { call, startModel } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

test('a model is tested, saved and used', async (context) => {
  const { open } = await startBrowser(context);
  const model = await startModel({
    unnamed: [{ status: 401, error: 'No such key.' }, call('confirm', { word: 'ready' })],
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
  await tab.isAccessible();
  expect((await (await muster.api('/status')).json()).model).toBeNull();
  await tab.click('Save');
  await tab.say('Hi');
  await tab.reads('Hello from the model.');
  expect(model.requestsOf('leader')[0].body.model).toBe('small-one');
});

test('the demo is labelled and runs to its end on a phone', async (context) => {
  const { open } = await startBrowser(context, { viewport: { width: 390, height: 800 } });
  const muster = await startMuster();
  const tab = await open(muster.link);
  await tab.page.getByRole('main').getByRole('button', { name: 'Watch the demo' }).click();
  await tab.sees('scripted model');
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
