// The program of the reader's process. Import it dynamically, to keep it a file of its own.
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { explainMissing } from '../../../shared/util/missing-package.ts';
import { DAMAGED, Unreadable } from './document.ts';
import { excerptOf, type Selection } from './excerpt.ts';

export const file = new URL(import.meta.url);

export type Request = { bytes: Buffer } & (
  | { selection: Selection }
  | { maxBytes: number }
  | { view: { page?: number } }
);

export interface Reply {
  result?: unknown;
  fault?: string;
  /** The process holds so much memory that the next file should get a new one. */
  isBloated?: boolean;
}

const MAX_MEMORY = 2 ** 30;

/** Runs on a thread, since a parser may never yield. A limit on the heap would not count buffers or native memory. */
const WATCHDOG = `setInterval(() => {
  const isOrphan = process.ppid !== ${process.ppid};
  if (isOrphan || process.memoryUsage.rss() > ${MAX_MEMORY}) process.kill(process.pid, 'SIGKILL');
}, 50);`;

async function perform(request: Request): Promise<unknown> {
  if ('maxBytes' in request) return (await import('./formats/picture.ts')).scaled(request.bytes, request.maxBytes);
  if ('view' in request) return (await import('./view.ts')).viewOf(request.bytes, request.view.page);
  const { openDocument } = await import('./formats/open.ts');
  const document = await openDocument(request.bytes);
  try {
    return await excerptOf(document, request.selection);
  } finally {
    await document.close?.();
  }
}

if (process.argv[1] === fileURLToPath(file)) {
  new Worker(WATCHDOG, { eval: true }).unref();
  // pdf.js leaves promises rejected behind it when a part of a file is damaged, and reads the rest.
  process.on('unhandledRejection', () => {});
  process.on('message', async (request: Request) => {
    const reply: Reply = await perform(request).then(
      (result) => ({ result }),
      (error) => ({ fault: error instanceof Unreadable ? error.message : (explainMissing(error) ?? DAMAGED) }),
    );
    process.send?.({ ...reply, isBloated: process.memoryUsage.rss() > MAX_MEMORY / 3 });
  });
}
