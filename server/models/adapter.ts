import type { Usage } from '../../shared/protocol/records.ts';
import type { ModelRequest } from '../team/ports.ts';
import type { Endpoint } from './endpoint.ts';
import type { Output } from './reply/output.ts';
import type { Send } from './transport/event-stream.ts';

/** What differs between the APIs. Transport, errors, redaction and the assembly of calls are shared. */
export interface Adapter {
  path: string;
  sender(endpoint: Endpoint, path: string): Send;
  /** `stamp` names the requests that may be sent the reply's reasoning. */
  encoder(endpoint: Endpoint): (request: ModelRequest) => { body: Buffer[]; stamp: string };
  reader(endpoint: Endpoint, output: Output): Reader;
}

/** Reads the events of one stream into an `Output`. */
export interface Reader {
  /** Takes one event's JSON, and returns any error that it reports. */
  read(event: never): unknown;
  ending: Ending;
  /** What the provider wants back with this reply, if anything. */
  replay(): unknown;
}

export interface Ending {
  /** Set once the provider has said that the reply is complete. */
  reason?: string;
  /** No more events will come. */
  last?: boolean;
  usage?: Usage;
}
