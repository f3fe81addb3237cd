import { EventEmitter } from 'node:events';
import type { Store } from '../../team/ports.ts';
import type { Signals } from '../signals.ts';
import { type Bus, EVERYONE } from './bus.ts';
import { reportFault } from './database.ts';

interface Topics {
  /** Who holds this conversation? */
  sought: [conversation: string];
  held: [conversation: string];
  released: [conversation: string];
  /** The sender has renewed the locks of this many jobs. */
  renewed: [jobs: number];
  /** The sender was cut off from the database, so lines to and from it were lost. */
  back: [];
  signal: [topic: string, signal: unknown];
}

/** The others can wait to share a statement. */
const URGENT: (keyof Topics)[] = ['sought', 'held', 'back'];

/** Messages from one server to all, itself included. */
export class Broadcasts {
  private readonly listeners = new EventEmitter();

  constructor(private readonly bus: Bus) {
    bus.on('broadcast', (from, [topic, ...args]) => this.listeners.emit(topic, from, ...args));
    bus.on('up', () => this.send('back'));
  }

  send<Topic extends keyof Topics>(topic: Topic, ...args: Topics[Topic]): void {
    this.bus.send(EVERYONE, [topic, ...args], URGENT.includes(topic));
    this.listeners.emit(topic, this.bus.self, ...args);
  }

  on<Topic extends keyof Topics>(topic: Topic, listener: (from: string, ...args: Topics[Topic]) => void): void {
    this.listeners.on(topic, listener as (...args: unknown[]) => void);
  }
}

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
