// `muster-team/client`. It is built apart from the server, and runs in Node and in browsers.
import { Client } from '../../../shared/client/client.ts';
import type { ConnectionOptions } from '../../../shared/client/connection.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';

export type { Listing } from '../../../shared/api/conversations.ts';
export type { Decision } from '../../../shared/client/attendant.ts';
export type { Subscriber } from '../../../shared/client/connection.ts';
export { RunError, type RunOptions, type RunResult } from '../../../shared/client/run.ts';
export type { Command, CommandOf, ReplyTo } from '../../../shared/protocol/commands.ts';
export type { Entry, EventOf, TeamEvent } from '../../../shared/protocol/events.ts';
export type { FeedFrame, Frame, ListFrame } from '../../../shared/protocol/frames.ts';
export type { Approval, Mail, Usage } from '../../../shared/protocol/records.ts';
export type { ErrorCode } from '../../../shared/protocol/refusal.ts';
export { applyEvent, emptyState } from '../../../shared/state/apply-event.ts';
export { approvalsForUser, childrenOf, findAgent, waitsOn } from '../../../shared/state/team-queries.ts';
export type { Agent, Request as Question, TeamState } from '../../../shared/state/team-state.ts';
export { extendTranscript, type Transcript, transcriptOf } from '../../../shared/transcript/transcript.ts';
export { type Client, Refusal };

export interface ConnectOptions extends Omit<ConnectionOptions, 'token' | 'WebSocket'> {
  /** Needed unless `url` is a link that holds one, as `muster serve` prints. */
  token?: string;
}

/** Resolves once the server has accepted the token. From then on the client reconnects by itself. */
export async function connect(target: string | ConnectOptions): Promise<Client> {
  const options: ConnectOptions = typeof target === 'string' ? { url: target } : target;
  if (!URL.canParse(options.url) || !/^https?:/i.test(options.url))
    throw new Refusal('invalid', 'Give the address of a Muster server, such as http://127.0.0.1:4870.');
  const { origin: url, hash } = new URL(options.url);
  const token = options.token ?? new URLSearchParams(hash.slice(1)).get('token');
  if (!token) throw new Refusal('unauthorized', 'Give a token, or the whole link that Muster printed.');
  // Node 20 has no WebSocket of its own.
  const WebSocket = globalThis.WebSocket ?? (await import('ws')).default;
  return new Promise((resolve, reject) => {
    let opened = false;
    const client: Client = new Client({
      ...options,
      url,
      token,
      WebSocket,
      onOnline(online) {
        opened ||= online;
        if (!opened) {
          client.close();
          return reject(new Refusal('disconnected', `No Muster server accepts a connection at ${url}.`));
        }
        resolve(client);
        options.onOnline?.(online);
      },
      onRefused: (error) => (opened ? options.onRefused?.(error) : reject(error)),
    });
  });
}
