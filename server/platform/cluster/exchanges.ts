import { type ErrorCode, Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Broadcasts } from './broadcasts.ts';
import type { Bus } from './bus.ts';
import { type Answer, Moved, type Request, type Stream } from './request.ts';

const BEAT_MS = 2000;
const SILENT_BEATS = 5;
/** With more than this waiting for the database, viewers are dropped as they are when their own socket is slow. */
const MAX_BACKLOG = 64 * 1024 * 1024;

/** `id` is the asker's number for the exchange. */
type Message = { id: number } & (
  | { is: 'request'; request: Request }
  | { is: 'result'; result: unknown }
  | { is: 'error'; message: string; code?: ErrorCode }
  | { is: 'moved'; mayHaveActed: boolean }
  | { is: 'caught-up' | 'ready?' | 'ready' | 'drop' | 'cancel' | 'beat' }
);

interface Asked {
  conversation: string;
  stream?: Stream;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

interface Serving {
  abort: AbortController;
  onReady?(): void;
}

/** The open exchanges with one other server. */
interface Peer {
  asked: Map<number, Asked>;
  serving: Map<number, Serving>;
  silence: number;
}

/** Requests to other servers and from them. When lines may have been lost, an exchange ends at both ends. */
export class Exchanges {
  private readonly peers = new Map<string, Peer>();
  private readonly beats = setInterval(() => this.beat(), BEAT_MS);
  private lastId = 0;

  constructor(
    private readonly bus: Bus,
    broadcasts: Broadcasts,
    private readonly answer: Answer,
  ) {
    bus.on('message', (from, message) => this.receive(from, message as Message));
    bus.on('frame', (from, id, frame) => this.peers.get(from)?.asked.get(id)?.stream?.send(frame));
    bus.on('down', () => this.breakOffAll());
    broadcasts.on('back', (server) => this.breakOff(server));
    broadcasts.on('held', (newServer, conversation) => {
      for (const [server, { asked }] of this.peers) {
        if (server === newServer) continue;
        for (const [id, each] of asked)
          if (each.conversation === conversation) this.cancel(server, id)?.reject(new Moved(true));
      }
    });
  }

  ask(server: string, request: Request, stream?: Stream): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (!this.bus.isUp) throw new Moved(false);
      const id = ++this.lastId;
      this.peer(server).asked.set(id, { conversation: request.conversation, stream, resolve, reject });
      this.tell(server, { is: 'request', id, request });
      stream?.signal.addEventListener('abort', () => this.cancel(server, id)?.resolve(undefined));
    });
  }

  close(): void {
    clearInterval(this.beats);
    this.breakOffAll();
  }

  private receive(from: string, message: Message): void {
    const { id } = message;
    const peer = this.peer(from);
    const asked = peer.asked.get(id);
    peer.silence = 0;
    if (['result', 'error', 'moved'].includes(message.is)) peer.asked.delete(id);
    switch (message.is) {
      case 'request':
        return void this.serve(from, peer, id, message.request);
      case 'cancel':
        return void peer.serving.get(id)?.abort.abort();
      case 'ready':
        return void peer.serving.get(id)?.onReady?.();
      case 'ready?':
        return void asked?.stream?.ready().then(() => this.tell(from, { is: 'ready', id }));
      case 'caught-up':
        return void asked?.stream?.caughtUp();
      case 'drop':
        return void asked?.stream?.drop();
      case 'result':
        return void asked?.resolve(message.result);
      case 'moved':
        return void asked?.reject(new Moved(message.mayHaveActed));
      case 'error':
        return void asked?.reject(message.code ? new Refusal(message.code, message.message) : Error(message.message));
    }
  }

  private async serve(to: string, peer: Peer, id: number, request: Request): Promise<void> {
    const abort = new AbortController();
    const serving: Serving = { abort };
    const { signal } = abort;
    const subscribes = request.kind === 'subscribe';
    peer.serving.set(id, serving);
    signal.addEventListener('abort', () => serving.onReady?.());
    const stream: Stream = {
      signal,
      send: (frame) => {
        if (signal.aborted) return;
        if (this.bus.backlog > MAX_BACKLOG) stream.drop();
        else this.bus.sendFrame(to, id, frame);
      },
      ready: () =>
        new Promise((resolve) => {
          serving.onReady = resolve;
          if (signal.aborted) resolve();
          else this.tell(to, { is: 'ready?', id });
        }),
      drop: () => {
        this.tell(to, { is: 'drop', id });
        abort.abort();
      },
      caughtUp: () => this.tell(to, { is: 'caught-up', id }),
    };
    try {
      const result = await this.answer(request, subscribes ? stream : undefined);
      this.tell(to, { is: 'result', id, result });
    } catch (error) {
      const code = error instanceof Refusal ? error.code : undefined;
      if (error instanceof Moved) this.tell(to, { is: 'moved', id, mayHaveActed: error.mayHaveActed });
      else this.tell(to, { is: 'error', id, message: messageOf(error), code });
    }
    if (subscribes) abort.abort();
    peer.serving.delete(id);
  }

  private cancel(server: string, id: number): Asked | undefined {
    const asked = this.peers.get(server)?.asked;
    const cancelled = asked?.get(id);
    if (asked?.delete(id)) this.tell(server, { is: 'cancel', id });
    return cancelled;
  }

  private breakOffAll(): void {
    for (const server of this.peers.keys()) this.breakOff(server);
  }

  private breakOff(server: string): void {
    const peer = this.peers.get(server);
    for (const id of peer?.asked.keys() ?? []) this.cancel(server, id)?.reject(new Moved(true));
    for (const [id, { abort }] of peer?.serving ?? []) {
      this.tell(server, { is: 'moved', id, mayHaveActed: true });
      abort.abort();
    }
    this.peers.delete(server);
  }

  /** Silence is counted in beats, so that a server that was itself frozen does not time its peers out. */
  private beat(): void {
    for (const [server, peer] of this.peers)
      if (peer.asked.size + peer.serving.size === 0 || ++peer.silence > SILENT_BEATS) this.breakOff(server);
      else this.tell(server, { is: 'beat', id: 0 });
  }

  private peer(server: string): Peer {
    const peer = this.peers.get(server) ?? { asked: new Map(), serving: new Map(), silence: 0 };
    this.peers.set(server, peer);
    return peer;
  }

  private tell(server: string, message: Message): void {
    this.bus.send(server, message);
  }
}
