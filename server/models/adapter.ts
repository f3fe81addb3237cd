import type { IncomingMessage } from 'node:http';
import type { Usage } from '../../shared/protocol/records.ts';
import type { ModelRequest } from '../team/ports.ts';
import type { Endpoint } from './endpoint.ts';
import type { Output } from './reply/output.ts';

/** Without a body, the request is a GET. */
export type Send = (body: Buffer[] | undefined, signal: AbortSignal) => Promise<IncomingMessage>;

/** What differs between the APIs. Transport, errors, redaction and the assembly of calls are shared. */
export interface Adapter {
  path: string;
  sender(endpoint: Endpoint, path: string): Send;
  /** `stamp` names the requests that may be sent the reply's reasoning. */
  encoder(endpoint: Endpoint): (request: ModelRequest) => { body: Buffer[]; stamp: string };
  reader(output: Output, endpoint: Endpoint): Reader;
  /** `ModelReply.refresh` for a request that was sent as `body`. */
  refresh?(send: Send, body: Buffer[], signal: AbortSignal): Promise<Usage | undefined>;
}

/** Reads the events of one stream into an `Output`. */
export interface Reader {
  /** Takes one event's JSON, and returns any error that it reports. */
  read(event: never): unknown;
  /** What the provider wants back with this reply, if anything. */
  replay(): unknown;
}
