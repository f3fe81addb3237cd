import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentContext } from '../../../shared/api/conversations.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { ConversationService, TeamCommand } from '../../api/conversation-service.ts';
import { Bookmark } from './bookmark.ts';
import { type Answer, Moved, type Request } from './request.ts';

const MAX_MOVES = 10;
/** Each attempt may replay a journal that cannot be loaded. */
const RETRY_MS = 2000;
/** A `send` is applied once for its id. */
const REPEATABLE: readonly TeamCommand['type'][] = ['send', 'history'];

/** Asks the server that holds the conversation, and asks again if the conversation moves meanwhile. */
export async function askServer<Result>(route: Answer, closed: AbortSignal, request: Request): Promise<Result> {
  const repeatable = request.kind !== 'perform' || REPEATABLE.includes(request.command.type);
  for (let moves = 0; moves < MAX_MOVES && !closed.aborted; moves++)
    try {
      return (await route(request)) as Result;
    } catch (error) {
      if (!(error instanceof Moved)) throw error;
      if (error.mayHaveActed && !repeatable) break;
    }
  throw new Refusal('disconnected', 'The server that held the conversation went away before it replied.');
}

/** A service for every conversation. `route` carries a request to whichever server holds its conversation. */
export function routingService(
  local: ConversationService,
  route: Answer,
  onCreated: (id: string) => void,
  closed: AbortSignal,
): ConversationService {
  const ask = <Result>(request: Request): Promise<Result> => askServer(route, closed, request);
  return {
    async perform(command, by) {
      if (command.type !== 'create') return ask({ kind: 'perform', conversation: command.conversation, command, by });
      const reply = (await local.perform(command, by)) as { conversation: string };
      onCreated(reply.conversation);
      return reply;
    },
    stateOf: (conversation) => ask<TeamState>({ kind: 'state', conversation }),
    contextOf: (conversation, agent, seq) => ask<AgentContext>({ kind: 'context', conversation, agent, seq }),
    subscribe: (...subscription) => follow(route, closed, ...subscription),
  };
}

/** Resolves when the viewer has caught up. It then follows its conversation from server to server until either is gone. */
function follow(
  route: Answer,
  closed: AbortSignal,
  ...[conversation, viewer, after, signal, by]: Parameters<ConversationService['subscribe']>
): Promise<void> {
  const bookmark = new Bookmark(after, (frame) => viewer.send(frame));
  let live = false;
  let reported = false;
  let attempt: AbortController | undefined;
  signal.addEventListener('abort', () => attempt?.abort());

  function subscribe(onLive: () => void): Promise<unknown> {
    attempt = new AbortController();
    bookmark.rejoining = live;
    return route(
      { kind: 'subscribe', conversation, after: bookmark.seq, by },
      {
        signal: attempt.signal,
        send: (frame) => bookmark.pass(frame),
        ready: () => viewer.ready(),
        drop: () => viewer.drop(),
        caughtUp() {
          live = true;
          bookmark.rejoining = reported = false;
          onLive();
        },
      },
    ).finally(() => attempt?.abort());
  }

  async function keepSubscribed(onLive: () => void): Promise<void> {
    while (!signal.aborted) {
      if (closed.aborted) throw new Refusal('disconnected', 'Muster is shutting down.');
      try {
        await subscribe(onLive);
        return;
      } catch (error) {
        if (error instanceof Moved) continue;
        const code = error instanceof Refusal && error.code;
        if (!live || code === 'not_found' || code === 'forbidden') throw error;
        if (!reported && !signal.aborted)
          viewer.send(JSON.stringify({ type: 'problem', conversation, message: messageOf(error) }));
        reported = true;
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }
  return new Promise((resolve, reject) => keepSubscribed(resolve).then(resolve, reject));
}
