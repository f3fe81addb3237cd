import { expect, test } from 'vitest';
import { invite } from '../api/people/support.ts';
import { remember, startRemembering } from '../features/memory/support.ts';
import { startBrowser } from './browser.ts';

const openFile = (tab, name) =>
  tab.page.getByRole('navigation', { name: 'Files' }).getByRole('button', { name }).click();

test('a note shows in the feed and the studio, where an edit never overwrites a newer note unseen', async (context) => {
  const { open } = await startBrowser(context);
  const { muster, owner, replies, say, told } = await startRemembering();
  const tab = await open(muster.link);
  replies.push(remember('Indent with <b>tabs</b>.'));
  await tab.say('We use tabs');
  await tab.reads('Done.');
  await tab.reads('Indent with <b>tabs</b>.');

  await tab.click('Studio');
  await tab.click('Memory');
  await openFile(tab, 'This workspace');
  const text = tab.field('File text');
  expect(await text.inputValue()).toBe('- Indent with <b>tabs</b>.\n');
  await text.fill('- Indent with spaces.\n');
  await say(await owner.create(), 'Note', remember('Deploy on Tuesdays.'));
  await tab.sees('This file has changed since you began to edit it.');
  expect(await tab.button('Save').isDisabled()).toBe(true);
  await tab.isAccessible();
  await tab.click('Keep my text');
  await tab.click('Save');
  await tab.button('Discard').waitFor({ state: 'detached' });
  expect((await told()).match(/- (Indent|Deploy).*/g)).toEqual(['- Indent with spaces.']);
});

test('an operator’s studio has only their own memory', async (context) => {
  const { open } = await startBrowser(context);
  const { muster, save, told } = await startRemembering();
  await save('user', '- Owns the server.\n');
  const olga = await invite(muster, 'Olga', 'operator');
  const tab = await open(muster.link.replace(muster.environment.MUSTER_TOKEN, olga.token));
  await tab.click('Studio');
  await openFile(tab, 'About you');
  expect(await tab.button('Roles').count()).toBe(0);
  expect(await tab.field('File text').inputValue()).toBe('');
  await tab.field('File text').fill('- Writes in Polish.');
  await tab.click('Save');
  await tab.button('Discard').waitFor({ state: 'detached' });
  expect(await told(olga)).toContain('Writes in Polish.');
  expect(await told()).not.toContain('Polish');
});
