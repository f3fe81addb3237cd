import { EventEmitter } from 'node:events';
import { type Bus, EVERYONE } from './bus.ts';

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
