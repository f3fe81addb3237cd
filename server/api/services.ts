import type { Hono } from 'hono';
import type { Listing, RoleList, ServerStatus } from '../../shared/api/conversations.ts';
import type { CommandOf } from '../../shared/protocol/commands.ts';
import type { Terms } from '../../shared/protocol/events.ts';
import type { Image } from '../../shared/protocol/records.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import type { SettingsFile } from '../platform/settings/settings.ts';
import type { Signals } from '../platform/signals.ts';
import type { Conversations } from '../team/journal/conversations.ts';
import type { Checkpoints, Records, Store } from '../team/ports.ts';
import type { ConversationService } from './conversation-service.ts';

/** What the HTTP routes and the WebSocket commands call on. */
export interface Services {
  /** Those that this server holds. Only its own service uses them, but to store an import or check a start. */
  conversations: Conversations;
  service: ConversationService;
  signals: Signals;
  dataFolder: string;
  store: Store & Records;
  settings: SettingsFile;
  checkpoints: Checkpoints;
  /** The routes that other parts bring, to be mounted under `/api`. */
  routes: Hono[];
  /** Rejects, with the cause, while this server should be sent no work. */
  checkReady(): Promise<void>;
  status(): Omit<ServerStatus, 'you'>;
  /** A new conversation's terms: those asked for, and the defaults for the rest. */
  terms(asked: Partial<CommandOf<'create'>>): Promise<Terms>;
  /** Gives a fork its own copy of these attachments, and of the conversation's branch if that has one. */
  forkFiles(conversation: string, state: TeamState, fork: string, attachments: string[]): Promise<void>;
  /** Removes what is kept for a deleted conversation outside the store. */
  erase(conversation: string, listing?: Listing): Promise<void>;
  /** Checks the paths that a user attached, and gives where the team finds them, with the content of those that are images. */
  readAttachments(
    conversation: string,
    state: TeamState,
    paths: string[],
  ): Promise<{ attachments: string[]; images: Image[] }>;
  roles(workspace?: string): RoleList;
  redact(text: string): string;
}
