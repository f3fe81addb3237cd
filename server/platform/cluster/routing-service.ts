import type { AgentContext } from '../../../shared/api/conversations.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import type { ConversationService, TeamCommand } from '../../api/conversation-service.ts';
import { follow } from './follow.ts';
import { type Answer, Moved, type Request } from './request.ts';

const MAX_MOVES = 10;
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
