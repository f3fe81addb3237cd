import { dirname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../../shared/util/text.ts';
import { explainFullDisk } from '../data/full-disk.ts';
import type { Queries } from './queries.ts';

/** SQLite on a worker thread, so that a slow disk never holds up the relay of tokens. */
export function sqliteThread(file: string, workerScript: string): Queries {
  // A small heap is collected often, which also frees the native memory of statements.
  const worker = new Worker(workerScript, {
    execArgv: [],
    workerData: file,
    resourceLimits: { maxYoungGenerationSizeMb: 2 },
  });
  const pending: { resolve(result: never): void; reject(error: unknown): void }[] = [];
  let fault: Error | undefined;

  worker.on('message', ({ result, error }: { result: never; error?: string }) => {
    const waiter = pending.shift();
    if (error === undefined) waiter?.resolve(result);
    else explainFullDisk(new Error(error), dirname(file)).then(waiter?.reject, waiter?.reject);
  });
  worker.on('error', (error: Error) => {
    fault = new Error(`The database ${file} cannot be used: ${messageOf(error)}`);
    for (const waiter of pending.splice(0)) waiter.reject(fault);
  });

  function query(name: keyof Queries, ...args: unknown[]): Promise<never> {
    if (fault) return Promise.reject(fault);
    worker.postMessage([name, ...args]);
    const answer = new Promise<never>((resolve, reject) => pending.push({ resolve, reject }));
    if (name !== 'close') return answer;
    fault = new Error('The store is closed.');
    return answer.finally(() => worker.terminate());
  }
  return new Proxy({} as Queries, { get: (_, name: keyof Queries) => query.bind(undefined, name) });
}
