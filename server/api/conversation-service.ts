import type { AgentContext } from '../../shared/api/conversations.ts';
import type { Command } from '../../shared/protocol/commands.ts';
import type { Person } from '../../shared/protocol/people.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import type { Viewer } from '../team/journal/feed.ts';

/** A command for a conversation, as opposed to one about the socket itself. */
export type TeamCommand = Exclude<Command, { type: 'subscribe' | 'unsubscribe' | 'watch' | 'ping' }>;

/** All that can be asked of a conversation. Requests and answers are plain data, so another server may hold it. */
export interface ConversationService {
  /** Resolves with what the reply adds, once the effect is stored. */
  perform(command: TeamCommand, by: Person): Promise<object>;
  /** Resolves when the viewer has caught up. Without `after`, it starts from a snapshot and the newest page. */
  subscribe(
    conversation: string,
    viewer: Viewer,
    after: number | undefined,
    signal: AbortSignal,
    by: Person,
  ): Promise<void>;
  /** Refuses an unknown conversation. */
  stateOf(conversation: string): Promise<TeamState>;
  contextOf(conversation: string, agent: string, seq?: number): Promise<AgentContext>;
}
