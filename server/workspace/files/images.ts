// A provider refuses every request whose history holds a broken image, so an image's structure is checked first.
import { crc32 } from 'node:zlib';
import type { Image } from '../../../shared/protocol/records.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';

/** Anthropic refuses a request with over 20 images if one is larger, and providers shrink larger ones anyway. */
export const MAX_SIDE = 2000;

/** Width and height, if the image is whole. It may throw on a truncated one. */
type Measure = (bytes: Buffer) => [number, number] | undefined;

const measurePng: Measure = (bytes) => {
  const chunks: string[] = [];
  for (let at = 8; chunks.at(-1) !== 'IEND'; ) {
    const end = at + 8 + bytes.readUInt32BE(at);
    if (bytes.readUInt32BE(end) !== crc32(bytes.subarray(at + 4, end))) return undefined;
    chunks.push(bytes.toString('latin1', at + 4, at + 8));
    at = end + 4;
  }
  return chunks[0] === 'IHDR' && chunks.includes('IDAT') ? [bytes.readUInt32BE(16), bytes.readUInt32BE(20)] : undefined;
};

const measureJpeg: Measure = (bytes) => {
  let size: ReturnType<Measure>;
  for (let at = 2; bytes[at] === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    const startsFrame = marker >= 0xc0 && marker <= 0xc2;
    if (startsFrame) size = [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
    // The picture's data follows, up to the end marker.
    if (marker === 0xda) return bytes.includes('ffd9', at, 'hex') ? size : undefined;
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
};

const measureGif: Measure = (bytes) => {
  const paletteLength = (flags: number) => (flags & 0x80 ? 6 << (flags & 7) : 0);
  let at = 13 + paletteLength(bytes.readUInt8(10));
  let hasPicture = false;
  while (bytes[at] === 0x21 || bytes[at] === 0x2c) {
    const isPicture = bytes[at] === 0x2c;
    hasPicture ||= isPicture;
    at += isPicture ? 11 + paletteLength(bytes.readUInt8(at + 9)) : 2;
    for (let length = -1; length !== 0; at += length + 1) length = bytes.readUInt8(at);
  }
  return hasPicture && bytes[at] === 0x3b ? [bytes.readUInt16LE(6), bytes.readUInt16LE(8)] : undefined;
};

const measureWebp: Measure = (bytes) => {
  if (bytes.readUInt32LE(4) + 8 > bytes.length) return undefined;
  const form = bytes.toString('latin1', 12, 16);
  if (form === 'VP8X') return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (form === 'VP8 ') return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const sides = bytes.readUInt32LE(21);
  return form === 'VP8L' ? [(sides & 0x3fff) + 1, ((sides >> 14) & 0x3fff) + 1] : undefined;
};

const FORMATS: { mediaType: Image['mediaType']; start: RegExp; measure: Measure }[] = [
  { mediaType: 'image/png', start: /^\x89PNG\r\n/, measure: measurePng },
  { mediaType: 'image/jpeg', start: /^\xff\xd8\xff/, measure: measureJpeg },
  { mediaType: 'image/gif', start: /^GIF8[79]a/, measure: measureGif },
  { mediaType: 'image/webp', start: /^RIFF.{4}WEBP/s, measure: measureWebp },
];

export const imageFormatOf = (bytes: Buffer) =>
  FORMATS.find(({ start }) => start.test(bytes.toString('latin1', 0, 12)));

/** Width and height. Nothing if the image is damaged or cut short. */
export const sizeOfImage = (bytes: Buffer): [number, number] | undefined =>
  unlessFails(() => imageFormatOf(bytes)?.measure(bytes));

const FOREIGN_FORMATS = Object.entries({
  HEIC: /^.{4}ftyp(hei[cx]|mif1)/s,
  AVIF: /^.{4}ftypavif/s,
  TIFF: /^(II\*\0|MM\0\*)/,
  BMP: /^BM.{4}\0{4}/s,
});

/** The name of an image's format, if it is one that providers refuse. */
export const foreignFormatOf = (bytes: Buffer): string | undefined =>
  FOREIGN_FORMATS.find(([, start]) => start.test(bytes.toString('latin1', 0, 12)))?.[0];
