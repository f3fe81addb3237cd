import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startJob, startReceiver } from '../features/notify/support.ts';
import { deliver, startSchedules } from '../features/schedules/support.ts';
import { assign, call, gate } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { linkTo, startBrowser } from './browser.ts';

const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

test("a notification's link opens its approval on a phone, even one that has no token yet", async (context) => {
  const receiver = await startReceiver();
  const muster = await startMuster({
    settings: { notify: [{ url: receiver.url, format: 'ntfy' }] },
    script: {
      leader: [['A long report.\n\n'.repeat(60), call('write_file', { path: 'a.txt', content: 'News' })], 'Saved.'],
    },
  });
  await startJob(muster, { text: 'Save the news', permissions: 'ask' });
  const link = (await receiver.post(1)).headers['x-click'];

  const { page, field, click, needsYou, reads } = await (await startBrowser(context, PHONE)).open(link);
  await field('Link or token').fill(muster.link);
  await click('Continue');
  const allow = needsYou.getByRole('button', { name: 'Allow', exact: true });
  const { x, y, width, height } = await allow.boundingBox();
  expect([x >= 0, y >= 0, x + width <= 390, y + height <= 844]).toEqual([true, true, true, true]);
  expect(page.url()).toBe(link);
  await allow.tap();
  await reads('Saved.');
  expect(readFileSync(`${muster.workspace}/a.txt`, 'utf8')).toBe('News');
});

test('a link to one of several approvals shows and marks that one', async (context) => {
  const write = call('write_file', { path: 'a.txt', content: 'News' });
  const muster = await startMuster({
    script: { leader: [['A', 'B', 'C'].map((job) => assign(job)), 'Waiting.'], '*': () => write },
  });
  const team = await muster.create({ permissions: 'ask' });
  await team.send('Go');
  const { approval, agent } = await team.until(() => team.state.approvals[2]);

  const { page, needsYou } = await (await startBrowser(context, PHONE)).open(muster.link);
  await page.goto(`${linkTo(muster, team.conversation)}/request/${approval}`);
  const marked = needsYou.locator('[aria-current]');
  expect(await marked.getAttribute('aria-label')).toContain(agent.at(-1));
  const [card, list] = [await marked.boundingBox(), await needsYou.boundingBox()];
  expect([card.y >= list.y, card.y + card.height <= list.y + list.height]).toEqual([true, true]);
});

test('a receiver is added and tested in the settings, and a hidden tab does not hold its posts back', async (context) => {
  const [receiver, later] = [await startReceiver(), gate()];
  const muster = await startMuster({ script: { leader: [{ text: 'Half', until: later, more: ' and whole.' }] } });
  const { page, field, click, sees, reads, count, isAccessible } = await (await startBrowser(context)).open(
    muster.link,
  );
  await page.goto(`${muster.url}/#/settings/notifications`);
  await field('Address').fill(receiver.url);
  await click('Add receiver');
  await sees('(hidden)');
  await field('Address').fill(receiver.url);
  await click('Add receiver');
  await expect.poll(() => field('Address').inputValue()).toBe('');
  expect(await page.getByText('(hidden)').count()).toBe(1);
  await click('Send a test');
  await sees('Receiver 1 took the test.');
  await isAccessible();

  const { conversation } = await startJob(muster, { text: 'Go' });
  await page.goto(linkTo(muster, conversation));
  const [socket] = await Promise.all([page.waitForEvent('websocket'), page.reload()]);
  await reads('Half');
  const setHidden = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, hidden);
  const left = socket.waitForEvent('framesent', ({ payload }) => payload.includes('"unsubscribe"'));
  await setHidden(true);
  await left;
  await muster.api('/status'); // The server reads the socket before it answers this.
  later.open();
  expect(JSON.parse((await receiver.post(2)).body)).toMatchObject({ conversation, state: 'idle' });
  await setHidden(false);
  await reads('Half and whole.');
  expect(await count('Half')).toBe(1);
});

test('a schedule gets a webhook on its page, and its payload is shown as text', async (context) => {
  const { muster } = await startSchedules({ script: { leader: ['Labelled as a bug.'] } });
  const { field, click, sees, region, from, isAccessible } = await (await startBrowser(context)).open(muster.link);
  await click('Schedules');
  await click('New schedule');
  await field('Name').fill('Triage');
  await field('Task').fill('Label the issue.');
  await field('Started by').selectOption('A webhook');
  await click('Save');
  const first = { url: await field('Payload URL').inputValue(), secret: await field('Secret').inputValue() };
  await isAccessible();
  await click('Done');

  await click('New secret for Triage');
  await click('Replace');
  const hook = { ...first, secret: await field('Secret').inputValue() };
  await click('Done');
  const body = '{"title": "<b>Crash</b> [here](https://example.com)"}';
  expect([await deliver(first, body), await deliver(hook, body)]).toEqual([
    expect.stringMatching(/^401/),
    '200 queued',
  ]);
  await sees('Labelled as a bug.');
  await region('Triage').getByRole('link').click();
  expect(await from('Outside data').innerText()).toContain(body);
});
