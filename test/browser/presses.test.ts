import { expect, test } from 'vitest';
import { gate } from '../support/model.ts';
import { startMuster, startTeam } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';

const countOf = async (muster) => (await (await muster.api('/conversations')).json()).conversations.length;

/** Records the type of each command that the page sends, and lets the server have it once `delay` has resolved. */
async function watchCommands(profile, delay = () => {}) {
  const types = [];
  await profile.routeWebSocket(/./, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage(async (message) => {
      const { type } = JSON.parse(message);
      types.push(type);
      await delay(type);
      server.send(message);
    });
  });
  return (type) => types.filter((other) => other === type).length;
}

test('a double click makes one demo, even if the first has opened before the second click', async (context) => {
  const { open, profile } = await startBrowser(context);
  const sent = await watchCommands(profile);
  const muster = await startMuster({ script: {} });
  const tab = await open(muster.link);
  await tab.click('Watch the demo');
  await tab.feed.waitFor();
  await tab.page.mouse.down({ clickCount: 2 });
  await tab.page.mouse.up({ clickCount: 2 });
  // A later command shows that the page has sent all that came before it.
  await tab.say('/rename Only one');
  await tab.sees('Only one');
  expect(sent('create')).toBe(1);
  expect(await countOf(muster)).toBe(1);
});

test('a button takes no second press while a slow server works on the first', async (context) => {
  const { open, profile } = await startBrowser(context);
  const slow = gate();
  const sent = await watchCommands(profile, (type) => type === 'fork' && slow);
  const { muster, team } = await startTeam({ script: { leader: ['Done.'] } });
  await team.reaches('idle');
  const tab = await open(muster.link);
  await tab.page.goto(linkTo(muster, team.conversation));
  const fork = tab.button('Fork from before this message');
  await fork.dblclick();
  await fork.click();
  await fork.press('Enter');
  slow.open();
  await tab.sees('Fork of Go');
  expect(sent('fork')).toBe(1);
  expect(await countOf(muster)).toBe(2);
});

test('a double click leaves its dialog open, and a later click outside closes it', async (context) => {
  const { open } = await startBrowser(context);
  const tab = await open((await startMuster({ script: {} })).link);
  const dialog = tab.page.locator(':modal');
  await tab.click('Keyboard shortcuts');
  await dialog.waitFor();
  await tab.page.mouse.down({ clickCount: 2 });
  await tab.page.mouse.up({ clickCount: 2 });
  expect(await dialog.count()).toBe(1);
  await tab.page.mouse.click(5, 5);
  await dialog.waitFor({ state: 'detached' });
});

test('a button that only changes the view takes every click', async (context) => {
  const { open } = await startBrowser(context);
  const tab = await open((await startMuster({ script: { leader: ['Done.'] } })).link);
  await tab.say('Go');
  await tab.click('Timeline');
  await tab.button('Zoom in').dblclick();
  await tab.click('Zoom out');
  expect(await tab.button('Zoom out').isEnabled()).toBe(true);
});

test('Enter in the search opens a hit of the words that are there now', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: ['About apples.', 'About pears.'] } });
  const [apples, pears] = [await muster.create(), await muster.create()];
  for (const team of [apples, pears]) {
    await team.send('Go');
    await team.reaches('idle');
  }
  await expect.poll(async () => (await (await muster.api('/search?q=pears')).json()).hits).toHaveLength(1);
  const tab = await open(muster.link);
  await tab.click('Search');
  const search = tab.field('Search all conversations');
  await search.fill('apples');
  await tab.sees('About apples.');
  const slow = gate();
  await tab.page.route(/q=pears/, (route) => slow.then(() => route.continue()));
  await search.fill('pears');
  await search.press('Enter');
  slow.open();
  await tab.feed.waitFor();
  expect(tab.page.url()).toContain(pears.conversation);
});

test('a command on the start page runs there, or says that it needs a conversation', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: () => 'Seen.' } });
  const tab = await open(muster.link);
  await tab.composer.fill('/help');
  await tab.composer.press('Enter');
  await tab.page.getByRole('dialog', { name: 'Keyboard shortcuts' }).or(tab.feed).waitFor();
  expect(await countOf(muster)).toBe(0);
  await tab.click('Close');
  await tab.composer.fill('/fork');
  await tab.composer.press('Enter');
  await tab.sees('That command needs a conversation.');
  expect(await countOf(muster)).toBe(0);
});
