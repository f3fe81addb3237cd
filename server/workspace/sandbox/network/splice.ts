import type { Duplex } from 'node:stream';

/** Joins a connection to one that is still being made. Either may finish sending first, and an error ends both. */
export async function splice(incomingSide: Duplex, connecting: Promise<Duplex>): Promise<void> {
  incomingSide.allowHalfOpen = true;
  incomingSide.on('error', () => {});
  const outgoingSide = await connecting.catch(() => undefined);
  if (!outgoingSide || incomingSide.destroyed) {
    incomingSide.destroy();
    outgoingSide?.destroy();
    return;
  }
  outgoingSide.allowHalfOpen = true;
  for (const [from, to] of [
    [incomingSide, outgoingSide],
    [outgoingSide, incomingSide],
  ] as const) {
    from.on('error', () => to.destroy());
    from.on('close', () => from.readableEnded || to.destroy());
    from.pipe(to);
  }
}
