import { setTimeout as sleep } from 'node:timers/promises';
import { timeoutSignal } from '../../shared/util/clock.ts';
import { type Address, DataFolder } from '../platform/data/data-folder.ts';
import { tryLock } from '../platform/data/lock.ts';
import { databaseUrlIn } from '../platform/store/postgres-url.ts';
import { type Server, startServer } from './main.ts';
import type { ServerOptions } from './wiring.ts';

export interface Options extends ServerOptions {
  data: string;
}

const PATIENCE_MS = 15_000;

/** Starts a server on the data folder or, if another process holds that, finds the one that is running. */
export async function startOrJoin(options: Options): Promise<{ address: Address; own?: Server }> {
  const data = new DataFolder(options.data);
  // Any number of servers on PostgreSQL may share a folder.
  if (databaseUrlIn(options.env ?? process.env)) {
    const own = await startServer(data, options);
    return { address: own, own };
  }
  // The holder may be starting or stopping, with no address to give.
  for (const late = timeoutSignal(PATIENCE_MS); !late.aborted; await sleep(100)) {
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
    if (address && (await answers(address))) return { address };
  }
  throw new Error(
    `Another Muster holds ${data.path} and does not answer. End it, or choose another folder with --data.`,
  );
}

const answers = ({ url }: Address): Promise<boolean> =>
  fetch(`${url}/healthz`, { signal: timeoutSignal(2000) }).then(
    (response) => response.ok,
    () => false,
  );

/** Resolves at the first request to stop. From then on, the process has a few seconds at most. */
export function stopRequest(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
      process.on(signal, () => {
        setTimeout(() => process.exit(1), 4000);
        resolve(signal);
      });
  });
}
