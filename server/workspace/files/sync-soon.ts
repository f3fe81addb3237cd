// A write survives the server's death at once, but a power cut only after an fsync, which takes longer than most commands.
// So files that a command's checkpoint needs are synced together, a moment later.
import { open } from 'node:fs/promises';

const DELAY_MS = 1000;
const waiting = new Set<string>();
let isScheduled = false;

async function syncAll(): Promise<void> {
  const files = [...waiting];
  waiting.clear();
  for (const file of files) {
    // It may have been removed meanwhile.
    const handle = await open(file).catch(() => undefined);
    await handle?.datasync().catch(() => {});
    await handle?.close();
  }
  isScheduled = false;
  if (waiting.size > 0) schedule();
}

function schedule(): void {
  if (!isScheduled) setTimeout(syncAll, DELAY_MS).unref();
  isScheduled = true;
}

export function syncSoon(file: string): void {
  waiting.add(file);
  schedule();
}
