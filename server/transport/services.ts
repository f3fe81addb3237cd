import type { ModelConnection, ModelTest, RoleList, ServerStatus } from '../../shared/api.ts';
import type { CommandOf } from '../../shared/commands.ts';
import type { Conversations } from '../team/conversations.ts';
import type { Store } from '../team/ports.ts';

/** What the HTTP routes and the WebSocket commands call on. */
export interface Services {
  conversations: Conversations;
  store: Store;
  status(): ServerStatus;
  create(command: CommandOf<'create'>): Promise<string>;
  delete(conversation: string): Promise<void>;
  export(conversation: string, format: 'markdown' | 'jsonl'): Promise<AsyncIterable<string>>;
  import(text: string, workspace?: string): Promise<string>;
  roles(workspace?: string): RoleList;
  saveModel(connection: ModelConnection): Promise<void>;
  testModel(connection: ModelConnection): Promise<ModelTest>;
  /** Reads settings.json again, so that a user can raise a limit and resume. */
  reloadSettings(): void;
  redact(text: string): string;
}
