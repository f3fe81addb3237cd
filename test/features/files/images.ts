import { readFileSync } from 'node:fs';
import { crc32, deflateSync } from 'node:zlib';

/** Each is 3 by 2 pixels, but for `wide.png`. */
export const image = (name) => readFileSync(new URL(`../../fixtures/images/${name}`, import.meta.url));

/** A sound PNG of `size` bytes: decoders ignore what follows its end. */
export const pngOf = (size) => Buffer.concat([image('red.png')], size);

/** `format` is the bit depth and the colour type. Each row starts with a byte that names its filter. */
export function pngOfRows(width, height, format, rows) {
  const number = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  function chunk(type, data) {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([number(data.length), body, number(crc32(body))]);
  }
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([number(width), number(height), Buffer.of(...format, 0, 0, 0)])),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}
