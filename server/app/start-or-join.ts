import { setTimeout as sleep } from 'node:timers/promises';
import { timeoutSignal } from '../../shared/util/clock.ts';
import { type Address, DataFolder } from '../platform/data/data-folder.ts';
import { explainFullDisk } from '../platform/data/full-disk.ts';
import { tryLock } from '../platform/data/lock.ts';
import { databaseUrlIn } from '../platform/store/postgres-url.ts';
import { type Server, startServer } from './main.ts';
import type { Options } from './options.ts';

const TIMEOUT_MS = 15_000;

/** Starts a server on the data folder or, if another process holds that, finds the one that is running. */
export function startOrJoin(options: Options): Promise<{ address: Address; own?: Server }> {
  return findServer(options).catch(async (error: unknown) => {
    throw await explainFullDisk(error, options.data);
  });
}

async function findServer(options: Options): ReturnType<typeof startOrJoin> {
  const data = new DataFolder(options.data);
  // Any number of servers on PostgreSQL may share a folder.
  if (databaseUrlIn(options.env ?? process.env)) {
    const own = await startServer(data, options);
    return { address: own, own };
  }
  // The other process may be starting or stopping, with no address to give.
  for (const deadline = timeoutSignal(TIMEOUT_MS); !deadline.aborted; await sleep(100)) {
    if (tryLock(data.path)) {
      data.setAddress(undefined);
      const server = await startServer(data, options).catch((error: unknown) => {
        data.release();
        throw error;
      });
      const own: Server = { ...server, close: (reason) => server.close(reason).finally(() => data.release()) };
      return { address: own, own };
    }
    const address = data.address();
    if (address && (await isHealthy(address))) return { address };
  }
  throw new Error(
    `Another Muster holds ${data.path} and does not answer. End it, or choose another folder with --data.`,
  );
}

const isHealthy = ({ url }: Address): Promise<boolean> =>
  fetch(`${url}/healthz`, { signal: timeoutSignal(2000) }).then(
    (response) => response.ok,
    () => false,
  );
