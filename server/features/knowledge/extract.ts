// An uploaded file as text.
import { once } from 'node:events';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { KNOWLEDGE_EXTENSIONS, KNOWLEDGE_LIMITS } from '../../../shared/api/studio.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import { decode } from '../../workspace/files/text-files.ts';
import type { Text } from './passages.ts';

const SECONDS = 60;
const MAX_GROWTH = 2 ** 30;

async function inWorker(bytes: Buffer, isPdf: boolean): Promise<string[]> {
  const { file } = await import('./extract-worker.ts');
  const worker = new Worker(file, {
    execArgv: [],
    workerData: { bytes, isPdf },
    resourceLimits: { maxOldGenerationSizeMb: 768 },
  });
  const stop = new AbortController();
  const late = timeoutSignal(SECONDS * 1000);
  const ceiling = process.memoryUsage.rss() + MAX_GROWTH;
  // A thread's own limit does not count buffers, and a small file can unpack into gigabytes.
  const watch = setInterval(() => {
    if (late.aborted) stop.abort(`it takes over ${SECONDS} seconds`);
    if (process.memoryUsage.rss() > ceiling) stop.abort('it needs over 1 GB of memory');
  }, 100);
  try {
    const [{ pages, fault }] = await once(worker, 'message', { signal: stop.signal });
    if (pages) return pages;
    throw new Error(fault);
  } catch (error) {
    throw new Error(stop.signal.reason ?? messageOf(error));
  } finally {
    clearInterval(watch);
    await worker.on('error', () => {}).terminate();
  }
}

function plainText(bytes: Buffer): string {
  const decoded = decode(bytes);
  if (!decoded || decoded.encoding === 'Latin-1') throw new Error('it is not UTF-8 text, so save it as UTF-8');
  return decoded.text;
}

export async function extractText(name: string, bytes: Buffer): Promise<Text> {
  const extension = extname(name).toLowerCase();
  if (!KNOWLEDGE_EXTENSIONS.includes(extension))
    throw new Refusal(
      'invalid',
      `${name} is not one of the kinds that Muster reads: ${KNOWLEDGE_EXTENSIONS.join(', ')}.`,
    );
  const unit = extension === '.pdf' ? 'page' : extension === '.docx' ? 'paragraph' : 'line';
  let pages: string[];
  try {
    pages = unit === 'line' ? [plainText(bytes)] : await inWorker(bytes, unit === 'page');
  } catch (error) {
    throw new Refusal('invalid', `${name} could not be read: ${clip(messageOf(error), 200)}`);
  }
  if (pages.reduce((length, page) => length + page.length, 0) > KNOWLEDGE_LIMITS.characters)
    throw new Refusal(
      'too_large',
      `${name} has over ${KNOWLEDGE_LIMITS.characters / 1e6} million characters. Split it.`,
    );
  if (!pages.some((page) => page.trim()))
    throw new Refusal('invalid', `${name} has no text. A scan needs text recognition first.`);
  return { unit, pages };
}
