import type { AgentContext } from '../../shared/api.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { TeamState } from '../../shared/team-state.ts';
import { messageOf } from '../../shared/text.ts';
import type { Desk, TeamCommand } from '../desk.ts';
import { Bookmark } from './bookmark.ts';
import { beforeRetry } from './database.ts';
import { type Answer, Moved, type Request } from './request.ts';

const MAX_MOVES = 10;
/** A `send` is applied once for its id. */
const REPEATABLE: readonly TeamCommand['type'][] = ['send', 'history'];

/** A desk for every conversation. `route` carries a request to whichever server holds its conversation. */
export function routingDesk(local: Desk, route: Answer, onCreated: (id: string) => void, closed: AbortSignal): Desk {
  async function ask<Result>(request: Request, repeatable = true): Promise<Result> {
    for (let moves = 0; moves < MAX_MOVES && !closed.aborted; moves++)
      try {
        return (await route(request)) as Result;
      } catch (error) {
        if (!(error instanceof Moved)) throw error;
        if (error.mayHaveActed && !repeatable) break;
      }
    throw new Refusal('disconnected', 'The server that held the conversation went away before it replied.');
  }

  return {
    async perform(command, by) {
      if (command.type !== 'create') {
        const { conversation, type } = command;
        return ask({ kind: 'perform', conversation, command, by }, REPEATABLE.includes(type));
      }
      const reply = (await local.perform(command, by)) as { conversation: string };
      onCreated(reply.conversation);
      return reply;
    },
    stateOf: (conversation) => ask<TeamState>({ kind: 'state', conversation }),
    contextOf: (conversation, agent, seq) => ask<AgentContext>({ kind: 'context', conversation, agent, seq }),

    // Once it has caught up, a viewer follows its conversation from server to server until either is gone.
    subscribe: (conversation, viewer, after, signal, by) =>
      new Promise((resolve, reject) => {
        const bookmark = new Bookmark(after, (frame) => viewer.send(frame));
        let live = false;
        let reported: string | undefined;
        const stream = {
          signal,
          send: (frame: string) => bookmark.pass(frame),
          ready: () => viewer.ready(),
          drop: () => viewer.drop(),
          caughtUp() {
            live = true;
            bookmark.rejoining = false;
            reported = undefined;
            resolve();
          },
        };
        async function follow(): Promise<void> {
          while (!signal.aborted && !closed.aborted)
            try {
              await route({ kind: 'subscribe', conversation, after: bookmark.seq, by }, stream);
              return;
            } catch (error) {
              bookmark.rejoining = live;
              if (error instanceof Moved) continue;
              if (!live) throw error;
              if (error instanceof Refusal && ['not_found', 'forbidden'].includes(error.code)) return;
              const message = messageOf(error);
              // A failed load is tried again at once, and is news only if it lasts.
              if (error instanceof Refusal && error.code === 'disconnected' && message !== reported && !signal.aborted)
                viewer.send(JSON.stringify({ type: 'problem', conversation, message }));
              reported = message;
              await beforeRetry();
            }
          if (closed.aborted) throw new Refusal('disconnected', 'Muster is shutting down.');
        }
        follow().then(resolve, reject);
      }),
  };
}
