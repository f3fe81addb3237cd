const FINAL_TEXT = 0x81;

/** A server's WebSocket message (RFC 6455, 5.2) in one piece. `ws` would frame it anew for each socket, in two. */
export function textMessage(text: string): Buffer {
  const length = Buffer.byteLength(text);
  const start = length < 126 ? 2 : length < 65_536 ? 4 : 10;
  const message = Buffer.allocUnsafe(start + length);
  message[0] = FINAL_TEXT;
  message[1] = start === 2 ? length : start === 4 ? 126 : 127;
  if (start === 4) message.writeUInt16BE(length, 2);
  if (start === 10) message.writeBigUInt64BE(BigInt(length), 2);
  message.write(text, start);
  return message;
}
