import type { Entry } from '../protocol/events.ts';
import type { FeedFrame } from '../protocol/frames.ts';
import { Refusal } from '../protocol/refusal.ts';
import { applyEvent, emptyState } from '../state/apply-event.ts';
import type { TeamState } from '../state/team-state.ts';
import { type Countdown, countDown } from '../util/clock.ts';
import { Connection, type ConnectionOptions } from './connection.ts';
import { type RunOptions, type RunResult, run } from './run.ts';

/** How long a server may be away, as for a restart, before a run gives up. */
const OFFLINE_MS = 30_000;

/** A connection that can also run work to its answer. */
export class Client extends Connection {
  private readonly sideConnections = new Set<Connection>();

  constructor(private readonly address: ConnectionOptions) {
    super(address);
  }

  /** Sends `text` to a new conversation or the one given, and resolves when the team has come to rest. */
  run(text: string, options: RunOptions = {}): Promise<RunResult> {
    return this.onSideConnection((connection) => run(connection, text, options));
  }

  /** The conversation's state and its newest events, as they are now. */
  read(conversation: string): Promise<{ state: TeamState; entries: Entry[] }> {
    return this.onSideConnection(
      (connection) =>
        new Promise((resolve, onError) => {
          let state = emptyState();
          const entries: Entry[] = [];
          const onFrames = (frames: FeedFrame[]): void => {
            for (const frame of frames) {
              if (frame.type === 'snapshot') state = frame.state;
              if (frame.type !== 'event') continue;
              entries.push(frame);
              if (frame.seq > state.seq) applyEvent(state, structuredClone(frame));
            }
          };
          connection.subscribe(conversation, { onFrames, onError, onLive: () => resolve({ state, entries }) });
        }),
    );
  }

  override close(reason?: Refusal): void {
    super.close(reason);
    for (const connection of this.sideConnections) connection.close(this.closed);
  }

  /** A socket can subscribe to a conversation only once, so this work gets its own and leaves other subscriptions alone. */
  private async onSideConnection<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    if (this.closed) throw this.closed;
    let offline: Countdown | undefined;
    const giveUp = (): void =>
      connection.close(new Refusal('disconnected', 'The server went away. The conversation is kept.'));
    const onOnline = (online: boolean): void => {
      if (online) offline?.cancel();
      offline = online ? undefined : (offline ?? countDown(OFFLINE_MS, giveUp));
    };
    const { url, token, WebSocket } = this.address;
    const connection = new Connection({ url, token, WebSocket, onOnline });
    this.sideConnections.add(connection);
    try {
      return await work(connection);
    } finally {
      offline?.cancel();
      this.sideConnections.delete(connection);
      connection.close();
    }
  }
}
