import { createCanvas } from '@napi-rs/canvas';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { times } from '../../support/model.ts';
import { failure, SECRET, setUp } from '../../support/tools.ts';
import { image, pngOf } from './images.ts';

test.each([
  ['red.png', 'image/png'],
  ['red.jpg', 'image/jpeg'],
  ['progressive.jpg', 'image/jpeg'],
  ['red.gif', 'image/gif'],
  ['red.webp', 'image/webp'],
  ['lossless.webp', 'image/webp'],
  ['clear.webp', 'image/webp'],
])('%s is known by its content, and refused wherever it is cut short', async (name, mediaType) => {
  const bytes = image(name);
  const { call, startAll, workspace } = await setUp({ 'a.txt': bytes });
  expect(await call('read_file', { path: 'a.txt' })).toEqual({
    text: 'a.txt is an image of 3 by 2 pixels.',
    images: [{ mediaType, data: bytes.toString('base64') }],
  });
  const cuts = times(bytes.length - 12, (index) => [`cut${index}`, bytes.subarray(0, 12 + index)]);
  writeFiles(workspace, Object.fromEntries(cuts));
  for (const { result } of await startAll(cuts.map(([path]) => ['read_file', { path }])))
    expect(await failure(result())).toContain('damaged');
});

test('an image that a provider would refuse, or that holds a secret, is not shown', async () => {
  const limit = 3.75 * 1024 * 1024;
  const { call } = await setUp({
    full: pngOf(limit),
    flipped: image('red.png').fill(7, 45, 46),
    secret: Buffer.concat([image('red.png'), Buffer.from(SECRET)]),
    'text.png': 'GIF89a is a format.',
  });
  expect((await call('read_file', { path: 'full' })).images).toHaveLength(1);
  for (const [path, cause] of Object.entries({
    flipped: 'damaged',
    secret: 'secrets',
  })) {
    expect(await failure(call('read_file', { path }))).toContain(cause);
  }
  expect(await call('read_file', { path: 'text.png' })).toBe('GIF89a is a format.');
});

test('an image that is too large or too wide is scaled, and the result says so', async () => {
  const { call } = await setUp({ large: pngOf(4e6), wide: image('wide.png') });
  const large = await call('read_file', { path: 'large' });
  expect(large.images[0].data.length).toBeLessThan(1000);
  const wide = await call('read_file', { path: 'wide' });
  expect(wide.text).toBe('wide is an image of 8001 by 1 pixels, shown at 2000 by 1.');
  expect(Buffer.from(wide.images[0].data, 'base64').readUInt32BE(16)).toBe(2000);
});

test('a scaled photo is turned as its camera noted', async () => {
  const photo = createCanvas(3000, 300).encodeSync('jpeg');
  // An Exif segment with one entry: orientation 6, a quarter turn.
  const exif = Buffer.from('ffe100224578696600004d4d002a00000008000101120003000000010006000000000000', 'hex');
  const { call } = await setUp({ photo: Buffer.concat([photo.subarray(0, 2), exif, photo.subarray(2)]) });
  expect((await call('read_file', { path: 'photo' })).text).toContain('shown at 200 by 2000');
});

test('an image in a format that models do not take is named as such', async () => {
  const { call } = await setUp({ photo: '\0\0\0\x18ftypheic\0\0\0\0', scan: 'II*\0\x08\0\0\0' });
  expect(await failure(call('read_file', { path: 'photo' }))).toContain('HEIC. Convert it to PNG or JPEG');
  expect(await failure(call('read_file', { path: 'scan' }))).toContain('TIFF');
});
