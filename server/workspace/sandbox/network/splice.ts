import type { Duplex } from 'node:stream';

/** Joins a connection to one that is still being made. Either may finish sending first, and an error ends both. */
export async function splice(near: Duplex, connecting: Promise<Duplex>): Promise<void> {
  near.allowHalfOpen = true;
  near.on('error', () => {});
  const far = await connecting.catch(() => undefined);
  if (!far || near.destroyed) {
    near.destroy();
    far?.destroy();
    return;
  }
  far.allowHalfOpen = true;
  for (const [from, to] of [
    [near, far],
    [far, near],
  ] as const) {
    from.on('error', () => to.destroy());
    from.on('close', () => from.readableEnded || to.destroy());
    from.pipe(to);
  }
}
