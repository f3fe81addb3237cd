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
  const slots = new Map<string, { conversation: string; slot: Slot; turn: Promise<unknown>; idle?: NodeJS.Timeout }>();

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
    /** An agent's calls take turns, even when an interrupt has moved one to the background. */
    use<Result>(context: ToolContext, work: (slot: Slot) => Promise<Result>): Promise<Result> {
      const { conversation, agent, signal } = context;
      const key = `${conversation} ${agent}`;
      const entry = slots.get(key) ?? { conversation, slot: slotFor(context), turn: Promise.resolve() };
      slots.set(key, entry);
      const result = entry.turn.then(() => {
        clearTimeout(entry.idle);
        signal.throwIfAborted();
        return work(entry.slot);
      });
      entry.turn = Promise.allSettled([result]).then(() => {
        entry.idle = setTimeout(entry.slot.close, IDLE_MS).unref();
      });
      return result;
    },
    async closeAll(conversation?: string): Promise<void> {
      const ending = [...slots].filter(([, entry]) => !conversation || entry.conversation === conversation);
      for (const [key] of ending) slots.delete(key);
      await Promise.all(ending.map(([, { slot, turn }]) => Promise.all([slot.close(), turn.then(slot.close)])));
    },
  };
}
