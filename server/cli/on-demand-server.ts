import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { Client } from '../../shared/client/client.ts';
import type { ConnectionOptions } from '../../shared/client/connection.ts';
import type { Options } from '../app/options.ts';
import { startOrJoin } from '../app/start-or-join.ts';
import type { Address } from '../platform/data/data-folder.ts';
import { log } from '../platform/log.ts';

/** A command's own server holds the data folder only while it is in use, so that `muster serve` can have it next. */
export function onDemandServer(options: Options, stopped: Promise<unknown>) {
  let server: ReturnType<typeof startOrJoin> | undefined;
  let closed: Promise<unknown> = Promise.resolve();
  let users = 0;
  let stopping = false;
  const unfinished = new Set<Promise<void>>();
  void stopped.then(() => {
    stopping = true;
  });

  async function acquire(): ReturnType<typeof startOrJoin> {
    await closed;
    const found = await startOrJoin({ ...options, port: 0, passing: true });
    for (const kind of ['roles', 'skills', 'workflows'] as const)
      if (!found.own && options[kind].length > 0)
        console.error(`Joined the running Muster, which has its own ${kind}: --${kind} does not apply.`);
    return found;
  }

  async function release(): Promise<void> {
    const acquired = server;
    const own = (await acquired?.catch(() => {}))?.own;
    users--;
    // Another command, or a browser, may have joined this process meanwhile.
    for (let waits = 0; users === 0 && own?.clients() && !stopping; waits++) {
      if (waits === 50) console.error('Staying up for other clients that joined. Ctrl-C ends them.');
      await sleep(20);
    }
    if (users > 0 || server !== acquired) return;
    server = undefined;
    closed = Promise.resolve(own?.close('Muster was shut down.')).catch(log.error);
    await closed;
  }

  return {
    /** Gives `work` a client of the running server, or else of one that is started for it. */
    withClient<Result>(
      work: (client: Client, address: Address) => Promise<Result>,
      listeners?: Pick<ConnectionOptions, 'onOnline' | 'onRefused' | 'onList'>,
    ): Promise<Result> {
      users++;
      server ??= acquire();
      const result = server.then(({ address }) => {
        const client = new Client({ ...address, WebSocket, ...listeners });
        return work(client, address).finally(() => client.close());
      });
      const released: Promise<void> = result.then(release, release).then(() => void unfinished.delete(released));
      unfinished.add(released);
      return result;
    },
    /** Resolves when all work has ended, and any server that was started for it has closed. */
    finished: async (): Promise<void> => void (await Promise.all(unfinished)),
  };
}
