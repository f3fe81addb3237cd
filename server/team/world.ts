import type { Limits } from '../../shared/api/settings.ts';
import type { Entry } from '../../shared/protocol/events.ts';
import type { Refusal } from '../../shared/protocol/refusal.ts';
import type { Workflow } from '../../shared/protocol/workflow.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import type { Catalog, Equipment, ModelLibrary, Permit, Store } from './ports.ts';
import type { SlashCommand } from './slash-command.ts';
import type { Middleware, Scope } from './tool.ts';

/** Everything outside a team that it can use. */
export interface World {
  store: Store;
  catalog: Catalog;
  permit: Permit;
  middleware: readonly Middleware[];
  /** Gets an agent ready for a turn, which may mean making its checkout or starting a server. It never rejects. */
  equip(scope: Scope): Promise<Equipment>;
  /** Whether `equip` gives this role an input gate besides those of its file. */
  screensMailOf?(role: string): boolean;
  models(conversation: { demo: boolean }): ModelLibrary;
  /** The name, as the skill itself spells it, of an enabled skill. */
  skillNamed(workspace: string, name: string): string | undefined;
  /** What `/NAME` starts, or why it cannot. Undefined if it is only a path. */
  findCommand?(workspace: string, name: string): Promise<SlashCommand | Refusal | undefined>;
  /** Refuses, with the cause, a name that is no valid workflow. */
  workflow(workspace: string, name: string): Workflow;
  workflowNames(workspace: string): string[];
  limits(): Limits;
  /** Hears of each commit, with the state as it is by then. */
  observe?(conversation: string, entries: readonly Entry[], state: TeamState): void;
  /** The user's name, for prompts. */
  user: string;
}
