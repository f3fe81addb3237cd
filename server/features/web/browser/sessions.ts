import { keyedMutex } from '../../../platform/keyed-mutex.ts';
import type { ToolContext } from '../../../team/tool.ts';
import type { WebPolicy } from '../policy.ts';
import { type Session, startSession } from './session.ts';

/** Where an agent's session is kept, while it has one. */
export interface Slot {
  session?: Session;
  /** Starts a session in place of any that there is. */
  renew(): Promise<Session>;
  close(): Promise<void>;
}

export type Sessions = ReturnType<typeof createSessions>;

const IDLE_MS = 10 * 60_000;

export function createSessions(policy: WebPolicy) {
  const slots = new Map<string, { conversation: string; slot: Slot; idle?: NodeJS.Timeout }>();
  /** An agent's calls take turns, even when an interrupt has moved one to the background. */
  const inTurn = keyedMutex();

  function slotFor(context: ToolContext): Slot {
    const slot: Slot = {
      async renew() {
        // The old one goes last, so that Chromium stays up.
        const session = await startSession(context, policy);
        await slot.close();
        slot.session = session;
        return session;
      },
      async close() {
        const { session } = slot;
        slot.session = undefined;
        await session?.close();
      },
    };
    return slot;
  }

  return {
    use<Result>(context: ToolContext, work: (slot: Slot) => Promise<Result>): Promise<Result> {
      const { conversation, agent, signal } = context;
      const key = `${conversation} ${agent}`;
      const entry = slots.get(key) ?? { conversation, slot: slotFor(context) };
      slots.set(key, entry);
      return inTurn(async () => {
        signal.throwIfAborted();
        clearTimeout(entry.idle);
        try {
          return await work(entry.slot);
        } finally {
          entry.idle = setTimeout(entry.slot.close, IDLE_MS).unref();
        }
      }, [key]);
    },
    async closeAll(conversation?: string): Promise<void> {
      const ending = [...slots].filter(([, entry]) => !conversation || entry.conversation === conversation);
      for (const [key] of ending) slots.delete(key);
      // Closing ends a call that is under way, but that call may be starting another session.
      await Promise.all(ending.flatMap(([key, { slot }]) => [slot.close(), inTurn(slot.close, [key])]));
    },
  };
}
