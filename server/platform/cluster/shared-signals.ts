import { EventEmitter } from 'node:events';
import type { Store } from '../../team/ports.ts';
import type { Signals } from '../signals.ts';
import type { Broadcasts } from './broadcasts.ts';
import type { Bus } from './bus.ts';
import { reportFault } from './database.ts';

/** How long a dead connection may go unnoticed. */
const SLACK_MS = 60_000;

/** Signals for every server, which make up for those that were lost while one was cut off. */
export function sharedSignals(bus: Bus, broadcasts: Broadcasts, store: Store): Signals {
  const heard = new EventEmitter().setMaxListeners(0);
  const signals: Signals = {
    emit: (topic, signal) => broadcasts.send('signal', topic, signal),
    on: (topic, listener) => heard.on(topic, listener),
    off: (topic, listener) => heard.off(topic, listener),
  };
  async function relist(since: number): Promise<void> {
    for (const listing of await store.list())
      if (listing.updatedAt > since) signals.emit('list', { type: 'listed', conversation: listing.id, listing });
  }

  broadcasts.on('signal', (_, topic, signal) => heard.emit(topic, signal));
  broadcasts.on('back', () => heard.emit('records', {}));
  bus.on('down', () => {
    const since = Date.now() - SLACK_MS;
    bus.once('up', () => void relist(since).catch(reportFault));
  });
  return signals;
}
