import { EventEmitter } from 'node:events';
import type { ListFrame } from '../../shared/protocol/frames.ts';

/** What every server on a store hears of, by topic. Each is plain data. */
interface Topics {
  list: ListFrame;
  /** Records of this kind have changed or, with none, any may have: signals were missed. */
  records: { kind?: string };
}

/** Tells every server, this one included. */
export interface Signals {
  emit<Topic extends keyof Topics>(topic: Topic, signal: Topics[Topic]): unknown;
  on<Topic extends keyof Topics>(topic: Topic, listener: (signal: Topics[Topic]) => void): unknown;
  off<Topic extends keyof Topics>(topic: Topic, listener: (signal: Topics[Topic]) => void): unknown;
}

/** For a server that is alone. */
export const localSignals = (): Signals => new EventEmitter().setMaxListeners(0);
