import { crc32, deflateSync } from 'node:zlib';

function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** A PNG of four rising bars, 800 by 400 pixels. */
export function chart() {
  const isBar = (x, y) => x % 200 > 30 && x % 200 < 170 && y > 280 - 80 * Math.floor(x / 200);
  const row = (y) => [0, ...Array.from({ length: 800 }, (_, x) => (isBar(x, y) ? 90 : 235))];
  const pixels = Buffer.from(Array.from({ length: 400 }, (_, y) => row(y)).flat());
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.from('00000320000001900800000000', 'hex')),
    chunk('IDAT', deflateSync(pixels)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}
