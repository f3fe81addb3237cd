import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';
import { PIXEL } from './journals.ts';

const write = (path, content) => call('write_file', { path, content });
const edit = (path) => call('edit_file', { path, old_text: 'old', new_text: 'new' });
const read = (path) => call('read_file', { path });

test('changed files have diffs, previews that run no script, and downloads', async (context) => {
  const { open } = await startBrowser(context, { bypassCSP: true, expected: /Blocked script execution/ });
  const html = '<h1>Made by the team</h1><script>document.querySelector("h1").textContent = "Script ran"</script>';
  const muster = await startMuster({
    files: { 'src/a.txt': 'same\nold\n' },
    script: { leader: [read('src/a.txt'), [edit('src/a.txt'), write('頁 #1.html', html)], 'Done.'] },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.reads('Done.');
  await tab.click('Changes');
  const files = tab.page.getByRole('region', { name: 'Changed files' });
  const sheet = tab.page.getByRole('dialog');
  await files.getByRole('button', { name: /a\.txt src \+1 −1/ }).waitFor();
  await tab.isAccessible();
  await files.getByText('a.txt').click();
  await expect.poll(() => sheet.locator('del bdo').innerText()).toBe('old');
  await expect.poll(() => sheet.locator('ins bdo').innerText()).toBe('new');
  await tab.isAccessible();
  await tab.click('Close');

  await files.getByText('頁 #1.html').click();
  await expect.poll(() => sheet.frameLocator('iframe').locator('h1').innerText()).toBe('Made by the team');
  const [download] = await Promise.all([tab.page.waitForEvent('download'), tab.click('Download')]);
  expect(readFileSync(await download.path(), 'utf8')).toBe(html);
});

test('attachments show on their message, open, and return with it after a rewind', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({
    files: { 'brief.md': 'A **clear** brief', 'dot.png': Buffer.from(PIXEL.data, 'base64') },
    script: { leader: () => 'Seen.\n\n'.repeat(60) },
  });
  const team = await muster.create();
  await team.send('Look', { attachments: ['brief.md', 'dot.png'] });
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  await tab.reads('Seen.');
  await tab.feed.hover();
  await expect.poll(() => tab.page.mouse.wheel(0, -4000).then(() => tab.button('Latest').count())).toBe(1);
  await tab.from('You').getByRole('img', { name: 'Attached image' }).waitFor();
  await tab.click('brief.md');
  await expect.poll(() => tab.page.getByRole('dialog').locator('strong').innerText()).toBe('clear');
  await tab.click('Close');
  await tab.click('dot.png');
  await expect
    .poll(() =>
      tab.page
        .getByRole('dialog')
        .locator('img')
        .evaluate((image) => image.naturalWidth),
    )
    .toBe(1);
  await tab.click('Close');

  await tab.from('You').getByRole('button', { name: 'Rewind' }).click();
  await tab.click('Rewind');
  await tab.button('Remove dot.png').waitFor();
  await tab.button('Latest').waitFor({ state: 'detached' });
  await tab.say('Look again');
  const { attachments, images } = await team.event('message.queued', { text: 'Look again' });
  expect(readFileSync(join(muster.workspace, attachments[0]), 'utf8')).toBe('A **clear** brief');
  expect(images).toEqual([PIXEL]);
});

async function afterTwoMessages(context) {
  const { open } = await startBrowser(context);
  const paths = ['a.txt', 'kept.txt', 'chosen.txt'];
  const muster = await startMuster({
    files: Object.fromEntries(paths.map((path) => [path, 'old\n'])),
    script: { leader: ['Hello.', paths.map(read), [...paths.map(edit), write('made.txt', 'made\n')], 'Changed.'] },
  });
  const tab = await open(muster.link);
  await tab.say('Hi');
  await tab.reads('Hello.');
  await tab.say('Change things');
  await tab.reads('Changed.');
  const act = (name) => tab.from('You').last().getByRole('button', { name }).click();
  return {
    muster,
    tab,
    act,
    contents: () => paths.map((path) => readFileSync(join(muster.workspace, path), 'utf8')),
  };
}

test('a rewind is previewed, asks about contested files, and can be undone', async (context) => {
  const { muster, tab, act, contents } = await afterTwoMessages(context);
  for (const path of ['kept.txt', 'chosen.txt']) appendFileSync(join(muster.workspace, path), 'mine\n');
  await act('Rewind');
  const goesBack = tab.page.getByRole('region', { name: 'Goes back' });
  expect(await goesBack.getByRole('listitem').filter({ hasText: 'made.txt' }).innerText()).toMatch(/−1\s+Remove/);
  await goesBack.getByText('a.txt').click();
  await goesBack.locator('ins').waitFor();
  await tab.page.getByLabel('Revert chosen.txt').check();
  await tab.isAccessible();
  await tab.click('Rewind');
  await tab.reads('The conversation was rewound');
  expect(contents()).toEqual(['old\n', 'new\nmine\n', 'old\n']);
  expect(existsSync(join(muster.workspace, 'made.txt'))).toBe(false);
  await expect.poll(() => tab.composer.inputValue()).toBe('Change things');
  await tab.page.reload();
  await tab.reads('Hello.');
  expect(await tab.count('Changed.')).toBe(0);

  await tab.click('Undo');
  await tab.click('Undo rewind');
  await tab.reads('The rewind was undone');
  await tab.reads('Changed.');
  expect(contents()).toEqual(['new\n', 'new\nmine\n', 'new\nmine\n']);

  // Someone else is quicker.
  const other = await muster.watch(tab.page.url().split('/').at(-1));
  await act('Rewind');
  await other.request('rewind', { seq: other.frames.find(({ event }) => event?.text === 'Change things').seq });
  await tab.sees('has just been rewound');
  expect(await tab.button('Rewind').isDisabled()).toBe(true);
});

test('a fork opens a copy up to the message, and leaves files alone', async (context) => {
  const { tab, act, contents } = await afterTwoMessages(context);
  const original = tab.page.url();
  await act('Fork');
  await tab.reads('The conversation was copied');
  expect(tab.page.url()).not.toBe(original);
  await expect.poll(() => tab.composer.inputValue()).toBe('Change things');
  expect([await tab.count('Hello.'), await tab.count('Changed.')]).toEqual([1, 0]);
  expect(contents()).toEqual(['new\n', 'new\n', 'new\n']);
});
