import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

test('a conversation is renamed, found, exported, deleted and imported', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: ['Quinces ripen in autumn.'] } });
  const tab = await open(muster.link);
  await tab.say('Tell me about fruit');
  await tab.reads('Quinces ripen');
  const other = await open(tab.page.url());
  const listed = other.page.getByRole('navigation').getByRole('link');
  const choose = async (action) => {
    await tab.click('Conversation actions');
    await tab.click(action);
  };

  await choose('Rename');
  await tab.page.getByLabel('Title').fill('果樹園 notes');
  await tab.page.keyboard.press('Enter');
  await expect.poll(() => listed.allInnerTexts()).toEqual(['果樹園 notes']);

  await tab.click('New conversation');
  await tab.page.keyboard.press('Control+k');
  await tab.page.getByLabel('Search all conversations').fill('quinces');
  await tab.page.getByRole('dialog').getByRole('link').click();
  await expect.poll(() => tab.feed.locator('[aria-current]').innerText()).toContain('Quinces ripen');

  const download = async (action) => (await Promise.all([tab.page.waitForEvent('download'), choose(action)]))[0].path();
  expect(readFileSync(await download('Export as Markdown'), 'utf8')).toContain('Quinces ripen in autumn.');
  const journal = await download('Export as JSON Lines');

  await choose('Delete');
  await tab.click('Cancel');
  expect(await listed.count()).toBe(1);
  await choose('Delete');
  await tab.click('Delete for good');
  await other.sees('deleted');
  await expect.poll(() => listed.count()).toBe(0);

  const [chooser] = await Promise.all([tab.page.waitForEvent('filechooser'), tab.click('Import a conversation')]);
  await chooser.setFiles(journal);
  await tab.reads('Quinces ripen in autumn.');
  await expect.poll(() => listed.allInnerTexts()).toEqual(['果樹園 notes']);
});

test('a file that is no export is refused in the server’s words', async (context) => {
  const { open } = await startBrowser(context, { expected: /status of 400/ });
  const muster = await startMuster();
  const { error } = await (await muster.api('/conversations/import', { method: 'POST', body: 'nonsense' })).json();
  const tab = await open(muster.link);
  const [chooser] = await Promise.all([tab.page.waitForEvent('filechooser'), tab.click('Import a conversation')]);
  await chooser.setFiles({ name: 'notes.jsonl', mimeType: 'text/plain', buffer: Buffer.from('nonsense') });
  await expect.poll(() => tab.page.getByRole('alert').innerText()).toBe(error.message);
});

test('the sidebar forks and deletes a conversation that is not open', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: ['Quinces.', 'Medlars.'] } });
  const tab = await open(muster.link);
  await tab.say('Name a fruit');
  await tab.reads('Quinces.');
  const listed = tab.page.getByRole('navigation').getByRole('link');
  async function act(title, action) {
    await tab.page.getByRole('link', { name: title, exact: true }).hover();
    await tab.click(`Actions for ${title}`);
    await tab.button(action).waitFor();
    await tab.isAccessible();
    await tab.click(action);
  }

  await act('Name a fruit', 'Fork');
  await tab.page.getByRole('heading', { name: 'Fork of Name a fruit' }).waitFor();
  await tab.say('Another');
  await tab.reads('Medlars.');
  expect(muster.model.requests[1].text).toContain('Quinces.');

  await act('Name a fruit', 'Delete');
  await tab.click('Delete for good');
  await expect.poll(() => listed.allInnerTexts()).toEqual(['Fork of Name a fruit']);
  await tab.reads('Medlars.');
});

test('the keyboard alone reaches pages, conversations and menus', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: () => 'Noted.' } });
  const tab = await open(muster.link);
  const press = (keys) => tab.page.keyboard.press(keys);
  const heading = (name) => tab.page.getByRole('heading', { name, exact: true }).waitFor();
  const focus = () => tab.page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  for (const title of ['First', 'Second']) {
    await tab.say(title);
    await tab.reads('Noted.');
    await press('Control+Shift+O');
    await heading('What should the team do?');
  }
  await press('Alt+ArrowDown');
  await heading('Second');
  await press('Alt+ArrowDown');
  await heading('First');

  await press('Control+/');
  await heading('Keyboard shortcuts');
  await tab.isAccessible();
  await press('Escape');
  await expect.poll(focus).toBe('Message');

  await tab.button('Conversation actions').press('Enter');
  await expect.poll(focus).toBe('Rename');
  await press('ArrowUp');
  expect(await focus()).toBe('Delete');
  await press('Escape');
  await expect.poll(focus).toBe('Conversation actions');
  await press('Control+j');
  expect(await focus()).toBe('Message');

  await press('Control+i');
  await tab.sees('Nothing waits for you');
  await press('Control+k');
  await tab.field('Search all conversations').fill('seco');
  await tab.isAccessible();
  await press('Enter');
  await heading('Second');
});
