import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { INPUT_LIMITS } from '../../shared/protocol/limits.ts';
import { assign, gate, hang, thenNotes } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';

const textFile = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

async function attach(tab, files) {
  const [chooser] = await Promise.all([tab.page.waitForEvent('filechooser'), tab.click('Attach files')]);
  await chooser.setFiles(files);
}

test('slash commands complete and run, and a path is a message', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: () => 'Noted.' } });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.reads('Noted.');

  await tab.composer.fill('/');
  await tab.page.getByRole('option', { name: '/timeline' }).waitFor();
  await tab.isAccessible();
  await tab.page.setViewportSize({ width: 390, height: 800 });
  await tab.say('/ag');
  await tab.agent('Leader').waitFor();
  await tab.page.keyboard.press('Escape');

  await tab.composer.fill('/ren');
  await tab.composer.press('Enter');
  expect(await tab.composer.inputValue()).toBe('/rename ');
  await tab.say('/rename 果樹園 notes');
  await tab.page.getByRole('heading', { name: '果樹園 notes' }).waitFor();
  expect(muster.model.requests).toHaveLength(1);

  await tab.composer.fill('/new is a 404');
  await tab.composer.press('Enter');
  await tab.sees('/new takes nothing after it. To send it as words, put it in quotes.');
  expect(await tab.composer.inputValue()).toBe('/new is a 404');
  await tab.say('/api/new is a 404');
  await expect.poll(() => muster.model.requests.at(-1).last).toContain('/api/new is a 404');
});

test('@all reaches everyone, and the queue above the composer edits and withdraws', async (context) => {
  const { open } = await startBrowser(context);
  const turn = gate();
  const muster = await startMuster({
    script: {
      leader: thenNotes(assign('Paint.')),
      Worker_1: [hang('Painting'), { text: 'Repainting', until: turn }, hang('Varnishing')],
    },
  });
  const tab = await open(muster.link);
  await tab.say('Go');
  await tab.reads('Painting');
  await tab.say('@all Use teal.');
  await tab.reads('Repainting');
  for (const agent of ['leader', 'Worker_1'])
    await expect.poll(() => muster.model.requestsOf(agent).at(-1).text).toContain('Use teal.');

  await tab.say('@worker_1 Never mind this.', 'Alt+Enter');
  await tab.click('Withdraw queued message');
  await tab.say('@worker_1 Then sand it', 'Alt+Enter');
  await tab.field('Queued messages').getByText('Then sand it').waitFor();
  await tab.isAccessible();
  await tab.composer.press('ArrowUp');
  await tab.say('Then varnish it.');
  await tab.field('Queued messages').getByText('Then varnish it.').waitFor();

  turn.open();
  await tab.reads('Varnishing');
  const { text } = muster.model.requestsOf('Worker_1').at(-1);
  expect(text).toContain('Then varnish it.');
  expect(text).not.toMatch(/Never mind|sand it/);
  expect(await tab.field('Queued messages').count()).toBe(0);
});

test('files come by button, paste and drop, outlast a reload, and large pictures are scaled down', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: ['Got them.', 'And that.'] } });
  const tab = await open(muster.link);
  const listed = () => tab.field('Attachments').first().getByRole('listitem').count();
  const drop = (name) =>
    tab.composer.evaluate((_, name) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(['dropped'], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    }, name);

  await attach(tab, [textFile('仕様.txt', 'The spec.'), textFile('private.txt', 'Not for the team.')]);
  await tab.click('Remove private.txt');
  await drop('dropped.csv');
  await tab.composer.evaluate(async (field) => {
    const canvas = new OffscreenCanvas(9000, 900);
    canvas.getContext('2d').fillRect(0, 0, 4000, 400);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], 'shot.png', { type: 'image/png' }));
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  });
  await expect.poll(listed).toBe(3);
  await tab.composer.fill('Look at these');
  await tab.isAccessible();
  await tab.page.reload();
  await expect.poll(listed).toBe(3);
  await tab.composer.press('Enter');
  await tab.reads('Got them.');

  const team = await muster.watch(tab.page.url().split('/').at(-1));
  const { text, attachments, images } = await team.event('message.queued', { from: 'user' });
  expect(text).toBe('Look at these');
  expect(readFileSync(attachments[0], 'utf8')).toBe('The spec.');
  expect(readdirSync(join(attachments[0], '..')).sort()).toEqual(['dropped.csv', 'shot.png', '仕様.txt']);
  const png = Buffer.from(images[0].data, 'base64');
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([2000, 200]);

  await drop('alone.log');
  await tab.click('Send');
  await tab.reads('And that.');
  expect(muster.model.requests[1].last).toContain('alone.log');
  expect(await tab.button('Remove alone.log').count()).toBe(0);

  await tab.click('New conversation');
  await attach(
    tab,
    Array.from({ length: INPUT_LIMITS.attachments + 1 }, (_, n) => textFile(`${n}.txt`, 'x')),
  );
  await tab.sees('at most 10 files');
  expect(await listed()).toBe(0);
});
