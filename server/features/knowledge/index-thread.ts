import { once } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Operations } from './index-worker.ts';

let worker: Worker | undefined;

function start(file: URL): Worker {
  const started = new Worker(file, { execArgv: [] }).on('error', () => {
    worker = undefined;
  });
  started.unref();
  return started;
}

/** Runs an operation on the index's thread, which starts on first use. */
export async function inIndex<Name extends keyof Operations>(
  operation: Name,
  ...args: Parameters<Operations[Name]>
): Promise<ReturnType<Operations[Name]>> {
  const { file } = await import('./index-worker.ts');
  worker ??= start(file);
  const { port1: replies, port2: port } = new MessageChannel();
  worker.postMessage({ operation, args, port }, [port]);
  const ended = once(replies, 'close').then(() => [{ fault: 'its thread ended' }]);
  const [{ result, fault }] = await Promise.race([once(replies, 'message'), ended]);
  replies.close();
  if (fault) throw new Refusal('storage', `The role's knowledge could not be used: ${fault}.`);
  return result;
}
