import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../shared/text.ts';
import { openDatabase, type Queries } from './sqlite-database.ts';

const queries = openDatabase(workerData);

// Each request gets one answer, in order.
parentPort?.on('message', ([name, ...args]: [keyof Queries, ...unknown[]]) => {
  try {
    parentPort?.postMessage({ result: Reflect.apply(queries[name], undefined, args) });
  } catch (error) {
    parentPort?.postMessage({ error: messageOf(error) });
  }
});
