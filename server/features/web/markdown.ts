import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { unlessAborted } from '../../platform/unless-aborted.ts';

const SECONDS = 20;
const IDLE_MS = 60_000;

let worker: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
const inTurn = keyedMutex();

function endWorker(): void {
  void worker?.terminate();
  worker = undefined;
}

async function convert(html: string, url: URL, stop: AbortSignal): Promise<string> {
  stop.throwIfAborted();
  clearTimeout(idle);
  const { file } = await import('./markdown-worker.ts');
  // Its output is dropped, because the libraries log what they find odd in a page.
  worker ??= new Worker(file, {
    execArgv: [],
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: 512 },
  });
  worker.stdout.resume();
  worker.stderr.resume();
  worker.postMessage({ html, url: url.href });
  const late = timeoutSignal(SECONDS * 1000);
  try {
    const [markdown] = await once(worker, 'message', { signal: AbortSignal.any([stop, late]) });
    idle = setTimeout(endWorker, IDLE_MS).unref();
    return markdown;
  } catch (error) {
    worker.on('error', () => {});
    endWorker();
    throw new Error(
      `The page could not be read: ${late.aborted ? `it took over ${SECONDS} seconds` : messageOf(error)}.`,
    );
  }
}

/** An idle thread would keep a program that embeds Muster alive. The next page starts another. */
export function endConverter(): void {
  void inTurn(endWorker);
}

/** A page's main content, with absolute links. Pages are converted one at a time. */
export function toMarkdown(html: string, url: URL, signal: AbortSignal): Promise<string> {
  return unlessAborted(
    inTurn(() => convert(html, url, signal)),
    signal,
  );
}
