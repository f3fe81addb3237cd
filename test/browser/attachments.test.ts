import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pngOfRows } from '../features/files/images.ts';
import { pdfOf } from '../workspace/documents/samples.ts';
import { openTeam } from './open-team.ts';

const script = { leader: () => 'Seen.' };

/** A square of noise, transparent in places, at four bytes a pixel. */
function noisyPng(side) {
  const rows = Array.from({ length: side }, () => Buffer.concat([Buffer.of(0), randomBytes(side * 4)]));
  return pngOfRows(side, side, [8, 6], Buffer.concat(rows));
}

test('the workspace gets each picture as it is, and the model sees all of them, though they exceed its limit', async (context) => {
  const { muster, team, tab } = await openTeam(context, { script });
  const pictures = [960, 480, 480, 480, 480].map((side, place) => ({
    name: `logo${place}.png`,
    mimeType: 'image/png',
    buffer: noisyPng(side),
  }));
  const [chooser] = await Promise.all([tab.page.waitForEvent('filechooser'), tab.click('Attach files')]);
  await chooser.setFiles(pictures);
  await tab.composer.fill('Use these');
  await tab.button('Remove logo4.png').waitFor();
  await tab.click('Send');

  const { attachments, images } = await team.event('message.queued', { text: 'Use these' });
  expect(attachments).toEqual(pictures.map(({ name }) => `${muster.data}/attachments/${team.conversation}/${name}`));
  expect(readFileSync(attachments[0]).equals(pictures[0].buffer)).toBe(true);
  expect(images).toHaveLength(5);
});

test('a message says so when the model was not shown one of its images', async (context) => {
  const { team, tab } = await openTeam(context, { script, files: { 'poster.png': noisyPng(100).subarray(0, 999) } });
  await team.send('Look', { attachments: ['poster.png'] });
  await tab.reads('The model was not shown one image');
});

test('an attached document opens', async (context) => {
  const { team, tab } = await openTeam(context, { script, files: { 'bill.pdf': pdfOf('Pay by June') } });
  await team.send('Look', { attachments: ['bill.pdf'] });
  await tab.click('bill.pdf');
  await tab.sees('Pay by June');
});

test('a rewind gives back every attachment, and its undo takes the message out of the composer again', async (context) => {
  const files = { 'brief.md': 'A brief', '.env': 'PORT=1' };
  const { team, tab } = await openTeam(context, { script, files });
  await team.send('Look', { attachments: ['brief.md', '.env'] });
  await tab.composer.fill('Another thought');
  await tab.from('You').filter({ hasText: 'Look' }).getByRole('button', { name: 'Rewind' }).click();
  await tab.click('Rewind');
  await tab.button('Remove brief.md').waitFor();
  await tab.button('Remove .env').waitFor();
  expect(await tab.composer.inputValue()).toBe('Look\n\nAnother thought');

  await tab.page.reload();
  await tab.click('Undo');
  await tab.click('Undo rewind');
  await expect.poll(() => tab.composer.inputValue()).toBe('Another thought');
  expect(await tab.field('Attachments').count()).toBe(0);
});

test('an undo leaves a rewound message in the composer only if it was changed there', async (context) => {
  const { team, tab } = await openTeam(context, { script });
  async function rewindAndUndo(edit) {
    await tab.from('You').getByRole('button', { name: 'Rewind' }).click();
    await tab.click('Rewind');
    await expect.poll(() => tab.composer.inputValue()).toBe('Go');
    await edit?.();
    await team.request('rewind', {
      seq: (await team.until(() => team.state.rewinds.length % 2 && team.state.rewinds.at(-1))).seq,
    });
    await tab.from('You').waitFor();
  }
  await rewindAndUndo();
  await expect.poll(() => tab.composer.inputValue()).toBe('');
  await rewindAndUndo(() => tab.composer.fill('Go slowly'));
  expect(await tab.composer.inputValue()).toBe('Go slowly');
});
