import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { Client } from '../../shared/client/client.ts';
import type { Options } from '../app/options.ts';
import { startOrJoin } from '../app/start-or-join.ts';
import { log } from '../platform/log.ts';

export interface Visits {
  /** Gives `work` a client of the running server, or else of one that is started for it. */
  visit<Result>(work: (client: Client) => Promise<Result>): Promise<Result>;
  /** Resolves when every visit has ended, and any server that was started for them has closed. */
  over(): Promise<void>;
}

/** A command's own server holds the data folder only while it is in use, so that `muster serve` can have it next. */
export function createVisits(options: Options, stopped: Promise<unknown>): Visits {
  let claim: ReturnType<typeof startOrJoin> | undefined;
  let closed: Promise<unknown> = Promise.resolve();
  let visitors = 0;
  let stopping = false;
  const unfinished = new Set<Promise<void>>();
  void stopped.then(() => {
    stopping = true;
  });

  async function arrive(): ReturnType<typeof startOrJoin> {
    await closed;
    const found = await startOrJoin({ ...options, port: 0, passing: true });
    for (const kind of ['roles', 'skills', 'workflows'] as const)
      if (!found.own && options[kind].length > 0)
        console.error(`Joined the running Muster, which has its own ${kind}: --${kind} does not apply.`);
    return found;
  }

  async function leave(): Promise<void> {
    const held = claim;
    const own = (await held?.catch(() => {}))?.own;
    visitors--;
    // Another command, or a browser, may have joined this process meanwhile.
    for (let waits = 0; visitors === 0 && own?.clients() && !stopping; waits++) {
      if (waits === 50) console.error('Staying up for other clients that joined. Ctrl-C ends them.');
      await sleep(20);
    }
    if (visitors > 0 || claim !== held) return;
    claim = undefined;
    closed = Promise.resolve(own?.close('Muster was shut down.')).catch(log.error);
    await closed;
  }

  return {
    visit(work) {
      visitors++;
      claim ??= arrive();
      const result = claim.then(({ address }) => {
        const client = new Client({ ...address, WebSocket });
        return work(client).finally(() => client.close());
      });
      const left: Promise<void> = result.then(leave, leave).then(() => void unfinished.delete(left));
      unfinished.add(left);
      return result;
    },
    over: async () => void (await Promise.all(unfinished)),
  };
}
