import { crc32 } from 'node:zlib';

/**
 * A PNG less any optional chunk, such as a colour profile, whose checksum is wrong. Viewers pass over those, so servers
 * send them unawares, but a strict provider refuses the image. Other bytes come back as they are.
 */
export function withoutCorruptChunks(bytes: Buffer): Buffer {
  if (bytes.toString('latin1', 1, 4) !== 'PNG') return bytes;
  const kept = [bytes.subarray(0, 8)];
  for (let at = 8; at + 12 <= bytes.length; ) {
    const end = at + 8 + bytes.readUInt32BE(at);
    if (end + 4 > bytes.length) return bytes;
    const isOptional = /[a-z]/.test(bytes.toString('latin1', at + 4, at + 5));
    if (!isOptional || bytes.readUInt32BE(end) === crc32(bytes.subarray(at + 4, end)))
      kept.push(bytes.subarray(at, end + 4));
    at = end + 4;
  }
  return Buffer.concat(kept);
}
