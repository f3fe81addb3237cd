import { dirname } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../shared/text.ts';
import { explainFullDisk } from '../data/full-disk.ts';
import { type Queries, queriesOn } from './queries.ts';
import { openSqlite } from './sqlite-database.ts';

const causeOf = (error: unknown): string => messageOf(explainFullDisk(error, dirname(workerData)));

function open(): Queries {
  try {
    return queriesOn(openSqlite(workerData));
  } catch (error) {
    throw new Error(causeOf(error));
  }
}

const queries = open();

// A query never waits for anything outside this thread, so it is answered before the next message is read.
parentPort?.on('message', async ([name, ...args]: [keyof Queries, ...unknown[]]) => {
  try {
    parentPort?.postMessage({ result: await Reflect.apply(queries[name], undefined, args) });
  } catch (error) {
    parentPort?.postMessage({ error: causeOf(error) });
  }
});
