import { expect, test } from 'vitest';
import { gate, hang, times } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';
import { exchanges, importEvents } from './journals.ts';

const paragraphs = (word) => times(40, (index) => `${word} ${index + 1}.`).join('\n\n');
const gapOf = (tab) => tab.feed.evaluate((feed) => feed.scrollHeight - feed.scrollTop - feed.clientHeight);
const nextFrames = (tab) =>
  tab.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function openLongConversation(context, replies) {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { '*': replies } });
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, await importEvents(muster, exchanges(60))));
  await tab.reads('Reply 60.');
  return tab;
}

test('neither typing in the message box nor a burst of rows stops the feed from following', async (context) => {
  const more = gate();
  const tab = await openLongConversation(context, [{ text: 'Begun. ', until: more, more: paragraphs('Later') }]);
  await tab.say('Go on');
  await tab.reads('Begun.');
  for (const key of ['/', 'Backspace', 'Shift+Enter', 'Backspace', '@', 'Backspace']) {
    await tab.composer.press(key);
    await nextFrames(tab);
  }
  // When many rows come at once, the list corrects its offset for those that it has measured while it still grows.
  await tab.feed.evaluate((feed) => {
    feed.firstElementChild.style.paddingBottom = '300px';
    feed.scrollTop -= 22;
  });
  await nextFrames(tab);
  expect(await tab.button('Latest').count()).toBe(0);
  more.open();
  await tab.reads('Later 40.');
  await expect.poll(() => gapOf(tab)).toBeLessThan(2);
});

test('scrolling up stops the feed from following, and sending resumes it', async (context) => {
  const tab = await openLongConversation(context, [hang(paragraphs('Answer'))]);
  await tab.feed.hover();
  await tab.page.mouse.wheel(0, -1500);
  await tab.click('Latest');
  await tab.feed.press('PageUp');
  await tab.button('Latest').waitFor();
  await tab.say('Go on');
  await tab.reads('Answer 40.');
  await expect.poll(() => gapOf(tab)).toBeLessThan(2);
});
