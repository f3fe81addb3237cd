import { EventEmitter } from 'node:events';
import { customAlphabet } from 'nanoid';
import pg from 'pg';
import type { Records } from '../../team/ports.ts';
import { log } from '../log.ts';
import { beforeRetry, connectionTo, reportFault } from './database.ts';

export const EVERYONE = 'all';

/** PostgreSQL refuses a payload of 8,000 bytes, and each has a header. */
const PART_BYTES = 7900;
/** Lines that can wait leave at most this often, so that a statement carries many tokens. */
const GATHER_MS = 50;
const SEPARATOR = '\x01';
const NOTIFY = {
  name: 'notify',
  text: 'SELECT count(pg_notify(channel, payload)) FROM unnest($1::text[], string_to_array($2, chr(1))) AS t(channel, payload)',
};
const newName = customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz', 12);

/**
 * What the names of the channels start with. PostgreSQL has no privileges for notifications, so it is a secret, known
 * only to whoever can read Muster's tables. The first server makes it.
 */
export async function channelPrefixIn(records: Records): Promise<string> {
  await records.putRecord('bus', 'prefix', JSON.stringify(`muster_${newName(26)}`), 0);
  const stored = await records.record('bus', 'prefix');
  return JSON.parse(stored?.json ?? '');
}

/** One JSON message. A frame also has the ids of the streams that it is for. */
interface Line {
  streams: number[];
  json: string;
}

interface BusEvents {
  /** Sent to everyone. */
  broadcast: [from: string, broadcast: [topic: string, ...args: unknown[]]];
  message: [from: string, message: unknown];
  frame: [from: string, stream: number, frame: string];
  /** From `down` until `up`, nothing is sent or heard. */
  down: [];
  up: [];
}

/** Lines of JSON between servers, in order, by LISTEN and NOTIFY. So a server needs a route to the database alone. */
export class Bus extends EventEmitter<BusEvents> {
  readonly self = newName();
  /** The length of what has yet to leave. */
  backlog = 0;
  private client?: pg.Client;
  private queued = new Map<string, Line[]>();
  private readonly unfinished = new Map<string, string>();
  private sending?: Promise<void>;
  private sentAt = 0;
  private timer?: NodeJS.Timeout;
  private urgent = false;
  private closed = false;

  constructor(
    private readonly url: string,
    private readonly prefix: string,
  ) {
    super();
  }

  get isUp(): boolean {
    return this.client !== undefined;
  }

  async connect(): Promise<void> {
    const client = new pg.Client({ ...connectionTo(this.url), application_name: 'muster bus' });
    client.on('error', (error) => this.fail(client, error));
    client.on('notification', ({ channel, payload = '' }) => client === this.client && this.receive(channel, payload));
    try {
      await client.connect();
      await client.query(`LISTEN ${this.channelOf(EVERYONE)}; LISTEN ${this.channelOf(this.self)}`);
    } catch (error) {
      void client.end();
      throw error;
    }
    if (this.closed) await client.end();
    else this.client = client;
  }

  send(to: string, message: object, urgent = true): void {
    this.enqueue(to, { streams: [], json: JSON.stringify(message) }, urgent);
  }

  /** A frame crosses unparsed, and once however many of a server's streams it is for. */
  sendFrame(to: string, stream: number, json: string): void {
    const last = this.queued.get(to)?.at(-1);
    if (last?.json === json) last.streams.push(stream);
    else this.enqueue(to, { streams: [stream], json }, false);
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.sending;
    this.flush();
    await this.sending;
    const { client } = this;
    this.client = undefined;
    await client?.end();
  }

  private channelOf(server: string): string {
    return `${this.prefix}_${server}`;
  }

  private enqueue(to: string, line: Line, urgent: boolean): void {
    if (!this.client) return;
    const lines = this.queued.get(to) ?? [];
    lines.push(line);
    this.queued.set(to, lines);
    this.backlog += line.json.length;
    if (urgent && !this.urgent) setImmediate(() => this.flush());
    this.urgent ||= urgent;
    this.schedule();
  }

  private clearQueue(): void {
    this.queued = new Map();
    this.backlog = 0;
    this.urgent = false;
  }

  private schedule(): void {
    if (this.timer || this.sending || this.urgent) return;
    this.timer = setTimeout(() => this.flush(), Math.max(this.sentAt + GATHER_MS - performance.now(), 0));
  }

  /** One statement is in flight at a time, with all that has queued behind the last. */
  private flush(): void {
    const { client, queued } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!client || this.sending || queued.size === 0) return;
    this.clearQueue();
    this.sentAt = performance.now();

    const channels: string[] = [];
    const payloads: string[] = [];
    // A server's answers must reach it before the broadcast that their conversation has moved.
    for (const [to, lines] of [...queued].sort(([a], [b]) => Number(a === EVERYONE) - Number(b === EVERYONE))) {
      const parts = split(lines.map(({ streams, json }) => `${streams} ${json}`).join('\n'));
      for (const [index, part] of parts.entries()) {
        channels.push(this.channelOf(to));
        // The count of parts to come also keeps PostgreSQL from dropping one that equals another.
        payloads.push(`${this.self} ${parts.length - index - 1} ${part}`);
      }
    }
    this.sending = client
      .query({ ...NOTIFY, values: [channels, payloads.join(SEPARATOR)] })
      .catch((error) => this.fail(client, error))
      .then(() => {
        this.sending = undefined;
        if (this.urgent) this.flush();
        else if (this.queued.size > 0) this.schedule();
      });
  }

  /** The parts of one statement arrive together, or not at all. */
  private receive(channel: string, payload: string): void {
    const [from = '', toCome = ''] = payload.split(' ', 2);
    if (from === this.self) return;
    const text = (this.unfinished.get(from) ?? '') + payload.slice(from.length + toCome.length + 2);
    this.unfinished.delete(from);
    if (toCome !== '0') this.unfinished.set(from, text);
    else
      for (const line of text.split('\n'))
        try {
          this.deliver(channel, from, line);
        } catch (error) {
          log.error(error); // A throw would end the process, from within the driver.
        }
  }

  private deliver(channel: string, from: string, line: string): void {
    const space = line.indexOf(' ');
    const json = line.slice(space + 1);
    if (space > 0) for (const stream of line.slice(0, space).split(',')) this.emit('frame', from, Number(stream), json);
    else this.emit(channel === this.channelOf(EVERYONE) ? 'broadcast' : 'message', from, JSON.parse(json));
  }

  private fail(client: pg.Client, error: unknown): void {
    if (client !== this.client) return;
    reportFault(error);
    this.client = undefined;
    this.clearQueue();
    this.unfinished.clear();
    void client.end();
    this.emit('down');
    void this.reconnect();
  }

  private async reconnect(): Promise<void> {
    while (!this.closed && !this.client) await beforeRetry().then(() => this.connect().catch(reportFault));
    if (this.client) this.emit('up');
  }
}

function split(text: string): string[] {
  if (text.length <= PART_BYTES / 3) return [text];
  const bytes = Buffer.from(text);
  const parts: string[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = Math.min(start + PART_BYTES, bytes.length);
    while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--; // Not within a character.
    parts.push(bytes.toString('utf8', start, end));
  }
  return parts;
}
