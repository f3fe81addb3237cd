import { expect, test } from 'vitest';
import { call, gate, hang } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser, UNREACHABLE } from './browser.ts';

test('a reload in mid-stream keeps the words so far and the draft', async (context) => {
  const { open } = await startBrowser(context);
  const rest = gate();
  const muster = await startMuster({
    script: { leader: [{ text: 'First half, ', until: rest, more: 'second half.' }] },
  });
  const tab = await open(muster.link);
  await tab.say('Begin');
  await tab.reads('First half,');
  await tab.composer.fill('@all Not sent yet');

  await tab.page.reload();
  await tab.reads('First half,');
  expect(await tab.composer.inputValue()).toBe('Not sent yet');
  expect(await tab.page.getByLabel('Recipient').inputValue()).toBe('all');
  rest.open();
  await tab.reads('First half, second half.');
  expect([await tab.count('Begin'), await tab.count('First half')]).toEqual([1, 1]);
});

test('a server restart in mid-stream loses and repeats nothing', async (context) => {
  const { open } = await startBrowser(context, { expected: UNREACHABLE });
  const muster = await startMuster({
    script: {
      leader: ({ step, text }) => {
        if (step === 0) return ['Settled words.', call('list_files', { pattern: '*' })];
        return text.includes('Typed while offline') ? 'Got your message.' : hang('Unsettled words');
      },
    },
  });
  const tab = await open(muster.link);
  await tab.say('Begin');
  await tab.reads('Unsettled words');
  const team = await muster.watch(tab.page.url().split('/').at(-1));

  await muster.kill();
  await tab.sees('Offline');
  await tab.reads('Waiting for the connection');
  await muster.start();
  await tab.reads('Muster restarted');
  await team.event('round.started', { round: 3 });
  await expect.poll(() => tab.count('Unsettled words')).toBe(1);

  await muster.kill();
  await tab.sees('Offline');
  await tab.composer.fill('Typed while offline');
  await tab.composer.press('Enter');
  await muster.start();
  await tab.reads('Got your message.');
  for (const words of ['Begin', 'Settled words.', 'Typed while offline', 'Got your message.'])
    expect(await tab.count(words)).toBe(1);
  expect(await tab.page.getByText('Offline.').count()).toBe(0);

  // A page that loads just as the server goes down opens once it is back.
  await tab.page.route('**/api/status', (route) => route.abort('connectionrefused'));
  await tab.page.reload();
  await tab.sees('Muster cannot be reached.');
  await tab.page.unrouteAll();
  await tab.reads('Got your message.');
});

test('a long feed opens at its end, stays where the user scrolled, and reaches back to its start', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: ({ step }) => `Reply ${step}.` } });
  const team = await muster.create();
  const exchange = async (step) => {
    await team.send(step === 40 ? 'A marmalade question' : `Question ${step}.`);
    await team.event('round.finished', { text: `Reply ${step}.` });
  };
  for (let step = 0; step < 150; step++) await exchange(step);
  expect(team.events.length).toBeGreaterThan(1000);

  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  const inView = async (text) => {
    const [row] = await tab.feed.getByText(text).all();
    const [box, frame] = [await row?.boundingBox(), await tab.feed.boundingBox()];
    return Boolean(box && box.y >= frame.y && box.y < frame.y + frame.height);
  };
  await expect.poll(() => inView('Reply 149.')).toBe(true);
  await exchange(150);
  await expect.poll(() => inView('Reply 150.')).toBe(true);
  expect(await tab.feed.getByRole('article').count()).toBeLessThan(100);

  // In one frame the end grows, and so does a row above the view, for which the list scrolls by itself.
  const gap = await tab.feed.evaluate(async (feed) => {
    const frames = async (count) => count && new Promise(requestAnimationFrame).then(() => frames(count - 1));
    const grow = (element, height) =>
      element.appendChild(document.createElement('div')).style.setProperty('height', height);
    grow(feed.firstChild, '100px');
    await frames(5);
    grow(feed.firstChild, '100px');
    grow(feed.querySelector('article'), '10px');
    await frames(5);
    return feed.scrollHeight - feed.scrollTop - feed.clientHeight;
  });
  expect(gap).toBeLessThan(1);

  await tab.feed.hover();
  await tab.page.mouse.wheel(0, -300);
  await tab.button('Latest').waitFor();
  await exchange(151);
  await tab.reads('Reply 151.');
  expect(await inView('Reply 151.')).toBe(false);

  await expect.poll(() => tab.page.mouse.wheel(0, -4000).then(() => inView('Question 0.'))).toBe(true);
  await tab.click('Latest');
  await expect.poll(() => inView('Reply 151.')).toBe(true);

  await tab.page.reload();
  await tab.click('Search');
  await tab.page.getByLabel('Search all conversations').fill('marmalade');
  await tab.page.getByRole('dialog').getByRole('link').click();
  await expect.poll(() => inView('A marmalade question')).toBe(true);
});

test('each tab keeps its own draft and files, and a new tab takes up those of one that closed', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: ['Hello.'] } });
  const tabs = { first: await open(muster.link), second: await open(muster.url) };
  const filesOf = (tab) => tab.page.getByRole('list', { name: 'Attachments' }).locator('span[title]').allInnerTexts();
  for (const tab of Object.values(tabs)) await tab.composer.waitFor();
  for (const [name, tab] of Object.entries(tabs)) {
    const [chooser] = await Promise.all([tab.page.waitForEvent('filechooser'), tab.click('Attach files')]);
    await chooser.setFiles({ name: `${name}.txt`, mimeType: 'text/plain', buffer: Buffer.from(name) });
    await tab.composer.fill(`The ${name} thought`);
    await tab.sees(`${name}.txt`);
    await expect.poll(() => tab.button('Start').isEnabled()).toBe(true);
  }
  for (const [name, tab] of Object.entries(tabs)) {
    await tab.page.bringToFront();
    await tab.page.reload();
    expect(await tab.composer.inputValue()).toBe(`The ${name} thought`);
    await expect.poll(() => filesOf(tab)).toEqual([`${name}.txt`]);
  }

  await tabs.first.page.close();
  await tabs.second.click('Start');
  await tabs.second.reads('Hello.');
  const later = await open(muster.url);
  expect(await later.composer.inputValue()).toBe('The first thought');
  await expect.poll(() => filesOf(later)).toEqual(['first.txt']);
});
