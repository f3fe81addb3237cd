import { dirname } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../shared/util/text.ts';
import { explainFullDisk, FullDiskError } from '../data/full-disk.ts';
import { type Queries, queriesOn } from './queries.ts';
import { keepReserve } from './reserve.ts';
import { openSqlite } from './sqlite-database.ts';

const folder = dirname(workerData);

function open(): Queries {
  try {
    const all = queriesOn(openSqlite(workerData));
    const withReserve = keepReserve(folder);
    return {
      ...all,
      unindexSome: (id) => withReserve(() => all.unindexSome(id)),
      delete: (id) => withReserve(() => all.delete(id)),
    };
  } catch (error) {
    throw new Error(messageOf(explainFullDisk(error, folder)));
  }
}

const queries = open();

// A query never waits for anything outside this thread, so it is answered before the next message is read.
parentPort?.on('message', async ([name, ...args]: [keyof Queries, ...unknown[]]) => {
  try {
    parentPort?.postMessage({ result: await Reflect.apply(queries[name], undefined, args) });
  } catch (error) {
    const cause = explainFullDisk(error, folder);
    parentPort?.postMessage({ error: messageOf(cause), fullDisk: cause instanceof FullDiskError });
  }
});
