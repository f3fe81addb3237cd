import { EventEmitter } from 'node:events';
import { type Bus, EVERYONE } from './bus.ts';

interface Topics {
  /** Who holds this conversation? */
  sought: [conversation: string];
  held: [conversation: string];
  released: [conversation: string];
  /** The sender was cut off from the database, so lines to and from it were lost. */
  back: [];
  signal: [topic: string, signal: unknown];
}

/** What a server tells all servers, itself included. */
export class News {
  private readonly listeners = new EventEmitter();

  constructor(private readonly bus: Bus) {
    bus.on('news', (from, [topic, ...facts]) => this.listeners.emit(topic, from, ...facts));
    bus.on('up', () => this.tell('back'));
  }

  tell<Topic extends keyof Topics>(topic: Topic, ...facts: Topics[Topic]): void {
    this.bus.send(EVERYONE, [topic, ...facts], topic !== 'signal' && topic !== 'released');
    this.listeners.emit(topic, this.bus.self, ...facts);
  }

  on<Topic extends keyof Topics>(topic: Topic, listener: (from: string, ...facts: Topics[Topic]) => void): void {
    this.listeners.on(topic, listener as (...facts: unknown[]) => void);
  }
}
