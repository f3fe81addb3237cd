import { countDown } from '../../../shared/util/clock.ts';
import type { Endpoint } from '../endpoint.ts';

export interface SilenceWatch {
  /** Something arrived. It `began` if any of the reply has. */
  heard(began: boolean): void;
  end(): void;
}

/** By local server, for each request whose reply has yet to begin, what restarts its time. */
const queues = new Map<string, Set<() => void>>();

/**
 * Calls `onSilence` when the provider has sent nothing for too long. A local server may take one request at a time and
 * tell the others nothing, so a request in its queue is not timed while another is being answered.
 */
export function watchSilence({ baseUrl, local, silenceTimeout }: Endpoint, onSilence: () => void): SilenceWatch {
  const { restart, cancel } = countDown(silenceTimeout * 1000, onSilence);
  const queue = local ? queueOf(new URL(baseUrl).origin) : new Set<() => void>();
  queue.add(restart);
  return {
    heard(began) {
      restart();
      if (!began) return;
      queue.delete(restart);
      for (const restartOther of queue) restartOther();
    },
    end() {
      cancel();
      queue.delete(restart);
    },
  };
}

function queueOf(origin: string): Set<() => void> {
  const queue = queues.get(origin) ?? new Set();
  queues.set(origin, queue);
  return queue;
}
