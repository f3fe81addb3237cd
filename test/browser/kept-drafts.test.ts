import { expect, test } from 'vitest';
import { invite } from '../api/people/support.ts';
import { startMuster, TOKEN } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

test('drafts wait for their own person, whoever else uses the browser and signs out', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: {} });
  const other = await invite(muster, 'Olga', 'owner');
  const first = await open(muster.link);
  await first.composer.fill('A private thought');
  const [chooser] = await Promise.all([first.page.waitForEvent('filechooser'), first.click('Attach files')]);
  await chooser.setFiles({ name: 'salaries.txt', mimeType: 'text/plain', buffer: Buffer.from('1') });
  await first.sees('salaries.txt');
  await first.click('Studio');
  await first.click('New role');
  await first.field('File text').fill('---\nname: Confidant\n---\nYou work.');
  const unsaved = (tab) => tab.page.getByRole('navigation', { name: 'Files' }).innerText();
  const withDraft = await unsaved(first);
  await first.page.close();

  const second = await open(other.link);
  expect(await second.composer.inputValue()).toBe('');
  await second.composer.fill('Her own');
  expect(await second.field('Attachments').count()).toBe(0);
  await second.click('Studio');
  await second.sees('Generalist');
  expect(await unsaved(second)).not.toBe(withDraft);
  await second.page.getByRole('button', { name: 'Signed in as Olga' }).click();
  await second.click('Sign out');
  await second.click('Sign out of Muster');
  await second.sees('no access token yet');
  expect(await second.page.evaluate(() => JSON.stringify(localStorage))).not.toContain('Her own');
  await second.page.close();

  const back = await open(muster.link);
  expect(await back.composer.inputValue()).toBe('A private thought');
  await back.sees('salaries.txt');
  await back.click('Studio');
  await expect.poll(() => unsaved(back)).toBe(withDraft);
});

test.for([
  ['goes to the holder of the saved token', 'An old thought'],
  ['does not go to another person', ''],
])('a draft that an earlier version kept under no name %s', async ([, expected], context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: {} });
  const { page } = await open(muster.url);
  await page.evaluate((token) => {
    localStorage.setItem('muster.token', token);
    localStorage.setItem('muster.draft.new 1', JSON.stringify({ text: 'An old thought', to: 'leader', id: '1' }));
  }, TOKEN);
  await page.close();
  const tab = await open(expected ? muster.link : (await invite(muster, 'Olga', 'owner')).link);
  expect(await tab.composer.inputValue()).toBe(expected);
});
