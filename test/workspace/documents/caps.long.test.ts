import { join } from 'node:path';
import { expect, test } from 'vitest';
import { image, pngOfRows } from '../../features/files/images.ts';
import { tempFolder } from '../../support/folders.ts';
import { times } from '../../support/model.ts';
import { failure, setUp } from '../../support/tools.ts';
import { pdfOf, pdfOfDrawings, textAt } from './samples.ts';

/** Each of twelve drawings calls the one before it ten times. */
const forms = [textAt('a'), ...times(12, (index) => `/Form${index} Do\n`.repeat(10))];
const files = { 'endless.pdf': pdfOfDrawings(['/Form12 Do'], { forms }), 'sound.pdf': pdfOf('Still here') };

test('a file that unpacks into gigabytes costs only its own read', async () => {
  const side = 36_000;
  // One bit a pixel in the file, and a byte in memory.
  const swelling = pngOfRows(side, side, [1, 0], Buffer.alloc((side / 8 + 1) * side));
  const { call } = await setUp({ swelling, wide: image('wide.png') });
  expect(await failure(call('read_file', { path: 'swelling' }))).toContain('over 1 GB of memory');
  expect((await call('read_file', { path: 'wide' })).images).toHaveLength(1);
});

test('a read that never ends is given up', async () => {
  // Time limits count in steps of a second, and this server takes twenty of those a second.
  const script =
    'const every = setInterval; setInterval = (work, ms, ...rest) => every(work, ms === 1000 ? 50 : ms, ...rest);';
  const NODE_OPTIONS = `--require ${join(tempFolder({ 'hasty.cjs': script }), 'hasty.cjs')}`;
  const { call } = await setUp(files, { env: { NODE_OPTIONS } });
  expect(await failure(call('read_file', { path: 'endless.pdf' }))).toContain('over 60 seconds');
});

test('a stop ends a read, and frees the reader for the next', async () => {
  const { team, start, call, open } = await setUp(files);
  await call('read_file', { path: 'sound.pdf' });
  const endless = await start('read_file', { path: 'endless.pdf' });
  await team.event('tool.started', { call: endless.call });
  const waiting = await (await open()).start('read_file', { path: 'sound.pdf' });
  await team.request('stop');
  expect(await waiting.result()).toContain('Still here');
});
