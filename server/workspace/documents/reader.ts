// Documents and large images are read in a process of their own. A file can hang a parser, crash a native decoder or
// unpack into gigabytes, and then only that process is lost.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Image } from '../../../shared/protocol/records.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { type ChildProcess, startProcess } from '../../platform/processes/start.ts';
import { unlessAborted } from '../../platform/unless-aborted.ts';
import { DAMAGED, Unreadable } from './document.ts';
import type { Excerpt, Selection } from './excerpt.ts';
import type { Reply, Request } from './reader-process.ts';
import type { View } from './view.ts';

export const MAX_DOCUMENT_BYTES = 100 * 1024 * 1024;
const SECONDS = 60;
const IDLE_MS = 60_000;

async function start(): Promise<ChildProcess> {
  const { file } = await import('./reader-process.ts');
  // The watchdog in the process ends it before the heap is this large.
  const child = startProcess(process.execPath, ['--max-old-space-size=2048', fileURLToPath(file)], {
    cwd: '/',
    env: { HOME: process.env.HOME, TZ: 'UTC' },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
  });
  return child.on('error', () => {});
}

/** A process that takes one request at a time. It starts on first use, and stays a while for the next page. */
function createReader<Result>(): (request: Request, signal?: AbortSignal) => Promise<Result> {
  const inTurn = keyedMutex();
  let child: ChildProcess | undefined;
  let idle: NodeJS.Timeout | undefined;

  function end(): void {
    child?.kill('SIGTERM');
    child = undefined;
  }

  async function ask(request: Request, stop: AbortSignal): Promise<Reply> {
    stop.throwIfAborted();
    clearTimeout(idle);
    if (!child?.connected) child = await start();
    const handles = [child, child.channel];
    const late = timeoutSignal(SECONDS * 1000);
    const done = new AbortController();
    const signal = AbortSignal.any([stop, late, done.signal]);
    for (const handle of handles) handle?.ref();
    child.send(request, () => {});
    try {
      return await Promise.race([
        once(child, 'message', { signal }).then(([reply]) => reply),
        // SIGKILL comes from its watchdog or from the system, when memory runs out.
        once(child, 'exit', { signal }).then(([, cause]) => ({
          fault: cause === 'SIGKILL' ? 'it needs over 1 GB of memory.' : DAMAGED,
        })),
      ]);
    } catch (error) {
      end();
      if (!late.aborted) throw error;
      return { fault: `it takes over ${SECONDS} seconds.` };
    } finally {
      done.abort();
      // An idle process does not keep Muster alive, and it ends when Muster does.
      for (const handle of handles) handle?.unref();
      idle = setTimeout(end, IDLE_MS).unref();
    }
  }

  async function read(request: Request, signal: AbortSignal): Promise<Result> {
    const { result, fault, isBloated } = await ask(request, signal);
    if (isBloated) end();
    if (fault) throw new Unreadable(fault);
    return result as Result;
  }

  return (request, signal = new AbortController().signal) =>
    unlessAborted(
      inTurn(() => read(request, signal)),
      signal,
    );
}

// There are three, so that a message with a photo never waits for a long document, nor an agent for a preview.
const documents = createReader<Excerpt>();
const views = createReader<View>();
const images = createReader<{ image: Image; width: number; height: number }>();

/** Rejects with `Unreadable` if the file is at fault. */
export const readDocument = (bytes: Buffer, selection: Selection, signal?: AbortSignal): Promise<Excerpt> =>
  documents({ bytes, selection }, signal);

/** A page for a person to see, or without one the outline. Rejects as `readDocument` does. */
export const viewDocument = (bytes: Buffer, page?: number): Promise<View> => views({ bytes, view: { page } });

/** A copy of an image that every provider takes, of at most `maxBytes`. */
export const scaleImage = (bytes: Buffer, maxBytes: number, signal?: AbortSignal) =>
  images({ bytes, maxBytes }, signal);
