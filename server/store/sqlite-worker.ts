import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../shared/text.ts';
import { type Queries, queriesOn } from './queries.ts';
import { openSqlite } from './sqlite-database.ts';

const queries = queriesOn(openSqlite(workerData));

// A query never waits for anything outside this thread, so it is answered before the next message is read.
parentPort?.on('message', async ([name, ...args]: [keyof Queries, ...unknown[]]) => {
  try {
    parentPort?.postMessage({ result: await Reflect.apply(queries[name], undefined, args) });
  } catch (error) {
    parentPort?.postMessage({ error: messageOf(error) });
  }
});
