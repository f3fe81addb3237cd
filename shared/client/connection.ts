import type { Command, CommandOf, ReplyTo } from '../protocol/commands.ts';
import type { FeedFrame, Frame, ListFrame } from '../protocol/frames.ts';
import { INPUT_LIMITS } from '../protocol/limits.ts';
import { Refusal } from '../protocol/refusal.ts';
import { socketProtocols } from '../protocol/socket-auth.ts';

export interface Subscriber {
  /** One server message's frames. Across reconnections no event is missed or repeated. */
  onFrames(frames: FeedFrame[]): void;
  /** A subscription is starting, so drafts must be dropped: the server will send them again whole. */
  onReset?(): void;
  /** The backlog has arrived, and frames are live from here on. */
  onLive?(): void;
  /** The subscription is over: the server refused it, or the connection closed for a reason. */
  onError?(error: Refusal): void;
}

export interface ConnectionOptions {
  /** The server's HTTP address. */
  url: string;
  token: string;
  /** The browser's class, or that of the `ws` package. */
  WebSocket: new (
    url: string,
    protocols: string[],
  ) => unknown;
  onOnline?(online: boolean): void;
  /** Hears of changes to the list of conversations, while online. */
  onList?(frame: ListFrame): void;
  /** The server does not accept the token, or no longer does, so the connection has closed for good. */
  onRefused?(error: Refusal): void;
}

interface Pending {
  command: Command;
  json: string;
  sent: boolean;
  resolve(reply: object): void;
  reject(error: Refusal): void;
}

const HEARTBEAT_MS = 15_000;
const PROBE_MS = 3000;
const randomId = (): string => crypto.getRandomValues(new BigUint64Array(2)).join('-');

/** A page cannot see why a socket did not open, so the server is asked over HTTP. Only an explicit refusal counts. */
async function refusalOf(url: string, token: string): Promise<Refusal | undefined> {
  try {
    const response = await fetch(new URL('/api/status', url), {
      headers: { authorization: `Bearer ${token}` },
      signal: AbortSignal.timeout(PROBE_MS),
    });
    const { error } = await response.json();
    return ['unauthorized', 'forbidden'].includes(error?.code) ? new Refusal(error.code, error.message) : undefined;
  } catch {
    return undefined;
  }
}

/** The one way that browser, terminal and tests talk to a server. It reconnects until closed or refused. */
export class Connection {
  private socket?: WebSocket;
  private online = false;
  private away = false;
  private failures = 0;
  protected closed?: Refusal;
  private timer?: ReturnType<typeof setTimeout>;
  private readonly pending = new Map<string, Pending>();
  private readonly subscriptions = new Map<string, { subscriber: Subscriber; after?: number }>();
  /** Unanswered `unsubscribe`s by id. Until the reply, that conversation's frames belong to the old subscription. */
  private readonly leaving = new Map<string, string>();

  constructor(private readonly options: ConnectionOptions) {
    this.connect();
  }

  /** Resolves once the server has stored the command's effect. While offline, it waits for the connection. */
  request<Type extends Command['type']>(
    type: Type,
    fields: Omit<CommandOf<Type>, 'type' | 'id'> & { id?: string },
  ): Promise<ReplyTo<Type>> {
    if (this.closed) return Promise.reject(this.closed);
    const command = { type, ...fields, id: fields.id ?? randomId() } as Command;
    return new Promise((resolve, reject) => {
      const json = JSON.stringify(command);
      // Far past the limit, the server closes the socket with no reply, and a `send` would be repeated for ever.
      if (json.length > INPUT_LIMITS.commandBytes)
        throw new Refusal(
          'too_large',
          `The command is larger than the limit of ${INPUT_LIMITS.commandBytes / 2 ** 20} MB.`,
        );
      if (this.pending.has(command.id))
        throw new Refusal('conflict', `The request with the id ${command.id} has yet to be answered.`);
      const pending = { command, json, sent: false, resolve, reject } as Pending;
      this.pending.set(command.id, pending);
      if (this.online) this.transmit(pending);
    });
  }

  /** Follows a conversation from `after` or a snapshot, until the returned function is called or another subscribes. */
  subscribe(conversation: string, subscriber: Subscriber, after?: number): () => void {
    const subscription = { subscriber, after };
    if (this.online && this.subscriptions.has(conversation)) this.leave(conversation);
    if (this.closed) subscriber.onError?.(this.closed);
    else this.subscriptions.set(conversation, subscription);
    if (this.online) this.resubscribe(conversation);
    return () => {
      if (this.subscriptions.get(conversation) !== subscription) return;
      this.subscriptions.delete(conversation);
      if (this.online) this.leave(conversation);
    };
  }

  /** While away, it follows no conversation, so the server knows that nobody watches. It catches up on its return. */
  setAway(away: boolean): void {
    if (away === this.away) return;
    this.away = away;
    if (!this.online) return;
    for (const conversation of this.subscriptions.keys())
      if (away) this.leave(conversation);
      else this.resubscribe(conversation);
  }

  /** Requests fail from now on. Subscribers are told only if there is a `reason`. */
  close(reason?: Refusal): void {
    this.closed ??= reason ?? new Refusal('disconnected', 'The connection to Muster is closed.');
    const ended = [...this.subscriptions.values()];
    this.subscriptions.clear();
    this.dropSocket(() => false);
    if (reason) for (const { subscriber } of ended) subscriber.onError?.(reason);
  }

  private connect(): void {
    const { url, token, WebSocket: Socket } = this.options;
    const socket = new Socket(new URL('/ws', url).href.replace(/^http/, 'ws'), socketProtocols(token)) as WebSocket;
    this.socket = socket;
    // A server that has frozen accepts a connection, and never answers it.
    this.timer = setTimeout(() => this.reconnect(), HEARTBEAT_MS);
    socket.onerror = () => {}; // `close` follows every error.
    socket.onclose = async () => {
      clearTimeout(this.timer);
      const refusal = this.online ? undefined : await refusalOf(url, token);
      if (this.closed) return;
      if (!refusal) return this.reconnect();
      this.close(refusal);
      this.options.onRefused?.(refusal);
    };
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    socket.onopen = () => {
      this.online = true;
      this.failures = 0;
      for (const pending of this.pending.values()) this.transmit(pending);
      for (const conversation of this.subscriptions.keys()) this.resubscribe(conversation);
      if (this.options.onList) this.notify('watch');
      this.beat();
      this.options.onOnline?.(true);
    };
  }

  /** A sleeping laptop leaves a socket that looks open, and pages cannot see WebSocket pings. */
  private beat(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.notify('ping');
      this.timer = setTimeout(() => this.reconnect(), HEARTBEAT_MS);
    }, HEARTBEAT_MS);
  }

  private reconnect(): void {
    // Only `send` is safe to repeat. Whether another command in flight took effect is unknown.
    this.dropSocket(({ command, sent }) => !sent || command.type === 'send');
    this.timer = setTimeout(() => this.connect(), Math.min(100 * 2 ** this.failures++, 3000));
    this.options.onOnline?.(false);
  }

  private dropSocket(keep: (pending: Pending) => boolean): void {
    clearTimeout(this.timer);
    this.online = false;
    this.leaving.clear();
    if (this.socket) Object.assign(this.socket, { onopen: null, onclose: null, onmessage: null }).close();
    for (const [id, pending] of this.pending) {
      if (keep(pending)) continue;
      this.pending.delete(id);
      pending.reject(this.closed ?? new Refusal('disconnected', 'The connection to Muster closed before it replied.'));
    }
  }

  private transmit(pending: Pending): void {
    pending.sent = true;
    this.socket?.send(pending.json);
  }

  /** Sends a command whose reply does not matter. */
  private notify(type: 'watch' | 'ping'): void {
    this.socket?.send(JSON.stringify({ type, id: type }));
  }

  private leave(conversation: string): void {
    const id = randomId();
    this.leaving.set(id, conversation);
    this.socket?.send(JSON.stringify({ type: 'unsubscribe', id, conversation }));
  }

  private resubscribe(conversation: string): void {
    const subscription = this.subscriptions.get(conversation);
    if (!subscription || this.away) return;
    const { subscriber, after } = subscription;
    subscriber.onReset?.();
    const isCurrent = (): boolean => this.subscriptions.get(conversation) === subscription;
    this.request('subscribe', { conversation, after }).then(
      () => isCurrent() && subscriber.onLive?.(),
      (error: Refusal) => isCurrent() && error.code !== 'disconnected' && subscriber.onError?.(error),
    );
  }

  private receive(frames: Frame[]): void {
    this.beat();
    const feeds = new Map<string, FeedFrame[]>();
    for (const frame of frames) {
      if (frame.type === 'reply') this.settle(frame);
      else if (frame.type === 'listed' || frame.type === 'deleted') this.options.onList?.(frame);
      else if (![...this.leaving.values()].includes(frame.conversation)) {
        const feed = feeds.get(frame.conversation) ?? [];
        feed.push(frame);
        feeds.set(frame.conversation, feed);
      }
    }
    for (const [conversation, feed] of feeds) {
      const subscription = this.subscriptions.get(conversation);
      if (!subscription) continue;
      subscription.after = feed.findLast((frame) => frame.type === 'event')?.seq ?? subscription.after;
      subscription.subscriber.onFrames(feed);
    }
  }

  private settle(reply: Extract<Frame, { type: 'reply' }>): void {
    this.leaving.delete(reply.id ?? '');
    const pending = this.pending.get(reply.id ?? '');
    if (!pending) return;
    this.pending.delete(pending.command.id);
    if (reply.ok) pending.resolve(reply);
    else pending.reject(new Refusal(reply.error.code, reply.error.message, reply.error.fields));
  }
}
