import { expect, test } from 'vitest';
import { hang } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

async function openWorkingTeam(context) {
  const { open } = await startBrowser(context);
  const tab = await open((await startMuster({ script: { leader: () => hang('At work.') } })).link);
  await tab.say('Go');
  await tab.reads('At work.');
  return tab;
}

const focusedName = (tab) => tab.page.evaluate(() => document.activeElement.ariaLabel);

async function closeWithEscape(tab, name) {
  const overlay = tab.page.getByRole('dialog', { name });
  await overlay.waitFor();
  await tab.page.keyboard.press('Escape');
  await tab.page.locator('dialog').waitFor({ state: 'detached' });
  await overlay.waitFor({ state: 'hidden' });
}

test('after a dialog, typing goes on in the message box where it left off', async (context) => {
  const tab = await openWorkingTeam(context);
  const { keyboard } = tab.page;
  await tab.composer.fill('one four');
  for (const _ of 'four') await keyboard.press('ArrowLeft');
  for (const [keys, name, word] of [
    ['Control+k', 'Search', 'two '],
    ['Control+/', 'Keyboard shortcuts', 'three '],
  ]) {
    await keyboard.press(keys);
    await closeWithEscape(tab, name);
    await keyboard.type(word);
  }
  expect(await tab.composer.inputValue()).toBe('one two three four');
});

test('the focus returns to the button that opened a sheet, a popover or its dialog', async (context) => {
  const tab = await openWorkingTeam(context);
  await tab.click('Inspect Leader');
  await closeWithEscape(tab, 'Leader');
  expect(await focusedName(tab)).toBe('Inspect Leader');

  await tab.click('Conversation actions');
  await closeWithEscape(tab, 'Conversation actions');
  expect(await focusedName(tab)).toBe('Conversation actions');

  await tab.click('Conversation actions');
  await tab.click('Rename');
  await tab.field('Title').fill('Renamed');
  await tab.page.keyboard.press('Enter');
  await expect.poll(() => focusedName(tab)).toBe('Conversation actions');
});

test('when what had the focus is gone, the message box takes it', async (context) => {
  const tab = await openWorkingTeam(context);
  await tab.click('Search and filter');
  await tab.field('Search this conversation').press('Escape');
  await expect.poll(() => focusedName(tab)).toBe('Message');

  await tab.click('Stop team');
  await tab.click('Resume');
  await expect.poll(() => focusedName(tab)).toBe('Message');
  await tab.page.keyboard.type('Next');
  expect(await tab.composer.inputValue()).toBe('Next');
});
