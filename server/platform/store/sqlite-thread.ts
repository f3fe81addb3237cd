import { Worker } from 'node:worker_threads';
import type { Ask } from './queries.ts';

/** SQLite on a worker thread, so that a slow disk never holds up the relay of tokens. */
export function sqliteThread(file: string, workerScript: string): Ask {
  // The thread keeps nothing, and a heap that is left to grow would only hold garbage and its statements' native memory.
  const worker = new Worker(workerScript, {
    execArgv: [],
    workerData: file,
    resourceLimits: { maxYoungGenerationSizeMb: 2 },
  });
  const asked: { resolve(result: never): void; reject(error: unknown): void }[] = [];
  let fault: Error | undefined;

  worker.on('message', ({ result, error }: { result: never; error?: string }) => {
    const waiter = asked.shift();
    if (error === undefined) waiter?.resolve(result);
    else waiter?.reject(new Error(error));
  });
  worker.on('error', (error: Error) => {
    fault = new Error(`The database ${file} cannot be used: ${error.message}`);
    for (const waiter of asked.splice(0)) waiter.reject(fault);
  });

  return (name, ...args) => {
    if (fault) return Promise.reject(fault);
    worker.postMessage([name, ...args]);
    const answer = new Promise<never>((resolve, reject) => asked.push({ resolve, reject }));
    if (name !== 'close') return answer;
    fault = new Error('The store is closed.');
    return answer.finally(() => worker.terminate());
  };
}
