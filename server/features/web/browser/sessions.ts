import type { ToolContext } from '../../../team/tool.ts';
import type { Rules } from '../rules.ts';
import { type Session, startSession } from './session.ts';

/** Where an agent's session is kept, while it has one. */
export interface Seat {
  session?: Session;
  /** Starts a session in place of any that there is. */
  renew(): Promise<Session>;
  close(): Promise<void>;
}

export interface Sessions {
  /** An agent's calls take turns, even when an interrupt has moved one to the background. */
  use<Result>(context: ToolContext, work: (seat: Seat) => Promise<Result>): Promise<Result>;
  closeAll(conversation?: string): Promise<void>;
}

const IDLE_MS = 10 * 60_000;

export function createSessions(rules: Rules): Sessions {
  const seats = new Map<string, { conversation: string; seat: Seat; turn: Promise<unknown>; idle?: NodeJS.Timeout }>();

  function seatFor(context: ToolContext): Seat {
    const seat: Seat = {
      async renew() {
        // The old one goes last, so that Chromium stays up.
        const session = await startSession(context, rules);
        await seat.close();
        seat.session = session;
        return session;
      },
      async close() {
        const { session } = seat;
        seat.session = undefined;
        await session?.close();
      },
    };
    return seat;
  }

  return {
    use(context, work) {
      const { conversation, agent, signal } = context;
      const key = `${conversation} ${agent}`;
      const entry = seats.get(key) ?? { conversation, seat: seatFor(context), turn: Promise.resolve() };
      seats.set(key, entry);
      const result = entry.turn.then(() => {
        clearTimeout(entry.idle);
        signal.throwIfAborted();
        return work(entry.seat);
      });
      entry.turn = Promise.allSettled([result]).then(() => {
        entry.idle = setTimeout(entry.seat.close, IDLE_MS).unref();
      });
      return result;
    },
    async closeAll(conversation) {
      const ending = [...seats].filter(([, entry]) => !conversation || entry.conversation === conversation);
      for (const [key] of ending) seats.delete(key);
      await Promise.all(ending.map(([, { seat, turn }]) => Promise.all([seat.close(), turn.then(seat.close)])));
    },
  };
}
