// What a feature is, and what it is given. `features.ts` lists them all.
import type { Hono } from 'hono';
import type { Listing } from '../../shared/api/conversations.ts';
import type { SetUpItem } from '../../shared/api/library/set-up.ts';
import type { Settings } from '../../shared/api/settings.ts';
import type { Entry } from '../../shared/protocol/events.ts';
import type { PermissionMode } from '../../shared/protocol/names.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import type { ConversationService } from '../api/conversation-service.ts';
import type { Alarms } from '../features/schedules/alarms.ts';
import type { DefinitionFolders } from '../library/definitions.ts';
import type { Models } from '../models/models.ts';
import type { SettingsFile } from '../platform/settings/settings.ts';
import type { Signals } from '../platform/signals.ts';
import type { Equipment, Records, Store } from '../team/ports.ts';
import type { SlashCommand } from '../team/slash-command.ts';
import type { Middleware, Scope } from '../team/tool.ts';

/** Every hook is optional. `Middleware` adds the two that wrap tool calls. */
export interface Feature extends Middleware {
  /**
   * The tools, news and gates that it adds to one turn of an agent. It runs before every turn, so keep it cheap. A throw
   * fails the turn and loses this feature's gates, so input gates belong in a feature that cannot throw. Of `driver`,
   * `onAccepted` and `onMilestone`, the first feature's counts.
   */
  equip?(scope: Scope): Partial<Equipment> | Promise<Partial<Equipment>>;
  /** The folder that the agent works in, in place of the project. */
  workspaceOf?(scope: Scope): Promise<string>;
  /** Whether `equip` gives this role an input gate that the role's file does not show. */
  screensMailOf?(role: string): boolean;
  /**
   * What people can start with `/NAME` in this workspace. It runs when a message starts with a slash, and when a client
   * lists them. Of two with one name, the first feature's counts.
   */
  slashCommands?(workspace: string): readonly SlashCommand[] | Promise<readonly SlashCommand[]>;
  /** What it has found of a workspace's set-up, for `muster check` and the page. It starts nothing. */
  setUp?(workspace: string): SetUpItem[] | Promise<SetUpItem[]>;
  /** Mounted under `/api`. A route that declares no rights is the owner's alone. A thrown `Refusal` is the response. */
  routes?: Hono;
  /** Secrets of its own, which `Host.secrets` then includes. */
  secrets?(): readonly string[];
  /** Receives the events that this server has just committed. It must be quick, and must not throw. */
  observe?(conversation: string, entries: readonly Entry[], state: TeamState): void;
  /** Repairs or migrates what an earlier server left, before this one listens. */
  recover?(): Promise<void>;
  /** Begins background work, once the conversations have been recovered. The server of a `muster run` never does. */
  start?(): void;
  /** A conversation's files have been rewound, or a rewind has failed. */
  rewound?(conversation: string): void | Promise<void>;
  /** A conversation has left memory, with nothing running. */
  release?(conversation: string): void;
  /** A conversation was deleted. `listing` is how it last stood. */
  erase?(conversation: string, listing?: Listing): Promise<void>;
  /** The server is ending, and waits two seconds at most. */
  close?(): Promise<void>;
}

/** The part of a `Host` that a running server provides. */
export interface Backend {
  /** False in `muster check` and `muster roles`. The store is then empty, and records and commands are refused. */
  isServer: boolean;
  /** For reading journals. Only a conversation's own journal appends. */
  store: Pick<Store, 'list' | 'find' | 'read' | 'passages'>;
  records: Records;
  signals: Signals;
  alarms: Alarms;
  /** Sends a command, as a client would over the WebSocket. */
  perform: ConversationService['perform'];
  /** Refuses an unknown conversation. */
  stateOf(conversation: string): Promise<TeamState>;
  /** Whether any client follows a conversation that this server holds. */
  isWatched(conversation: string): boolean;
  /** The origin at which people open the page, once the server listens. */
  pageUrl(): string;
  /** Wraps `answer` so that it runs on the server that holds the conversation. It must return plain data. `name` is unique. */
  onConversationServer<Result>(name: string, answer: (id: string) => Promise<Result>): (id: string) => Promise<Result>;
}

export interface Host extends Backend {
  /** The one instance of another feature, or of anything else that features share. It is created on first use. */
  use<Instance>(create: (host: Host) => Instance): Instance;
  /** A real path. */
  dataFolder: string;
  /** The folders outside any workspace that Muster takes roles from, and the one that it runs from. */
  ownFolders: readonly string[];
  foldersOf(kind: 'roles' | 'skills' | 'commands' | 'workflows'): DefinitionFolders;
  /** The real path of a workspace that a request names, or of the default one. Refuses what is no folder. */
  workspaceAt(path?: string): string;
  /** Whether the owner lets the workspace's own files run programs and widen permissions. It takes a real path. */
  trusts(workspace: string): boolean;
  /** With each `${VARIABLE}` in a secret filled in. */
  settings(): Settings;
  settingsFile: SettingsFile;
  /** The mode of a conversation that names none. */
  defaultPermissions(): PermissionMode;
  models: Models;
  /** Every secret that Muster knows. None may reach a model, a frame, the journal or a command. */
  secrets(): readonly string[];
}

/** It runs at every start, so it leaves slow work to the hooks. */
export type FeatureFactory = (host: Host) => Feature | Feature[];
