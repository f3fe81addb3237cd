// What a team needs from the world. The rest of the server implements these, and `app/world.ts` wires them together.

import type { Listing, SearchHit } from '../../shared/api/conversations.ts';
import type { ReplyTo } from '../../shared/protocol/commands.ts';
import type { Channel } from '../../shared/protocol/frames.ts';
import type { WorkToolName } from '../../shared/protocol/names.ts';
import type { Call, Image, Replay, Setup, Thinking, Usage } from '../../shared/protocol/records.ts';
import type { Rule } from '../../shared/protocol/rules.ts';
import type { Span } from '../../shared/state/rewinds.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import type { Action, Middleware, Moment, Scope, Tool, ToolSpec } from './tool.ts';

export type ModelCall = Omit<Call, 'call'>;

/** One message of an agent's history. It never changes once made, so its encoding can be cached by identity. */
export type Message =
  | { readonly role: 'user'; readonly text: string; readonly images?: readonly Image[] }
  | {
      readonly role: 'assistant';
      readonly text: string;
      readonly calls: readonly ModelCall[];
      readonly replay?: Replay;
    }
  | { readonly role: 'tool'; readonly providerId: string; readonly text: string; readonly images?: readonly Image[] };

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  thinking?: Thinking;
  /** The role's request fields, such as `temperature`, by their Chat Completions names. */
  sampling?: Readonly<Record<string, unknown>>;
  /** The same for all of one agent's requests, for providers that route by it to their cache. */
  cacheKey?: string;
  /** A person has just spoken, so it is sent even while the provider has asked for a wait. */
  urgent?: boolean;
}

/** What a finished stream held besides the text and reasoning, which came as deltas. */
export interface ModelReply {
  calls: ModelCall[];
  /** The model reached its output limit, so its calls may be incomplete. */
  cutOff: boolean;
  /** With `usd` only if the provider itself states the cost. */
  usage?: Usage;
  replay?: Replay;
  warning?: string;
  /** Renews the request's place in a cache that charges for writes. Gives what that used, or nothing if it could not. */
  refresh?(signal: AbortSignal): Promise<Usage | undefined>;
}

export class ModelError extends Error {
  constructor(
    /** `temporary` is worth another attempt, `overflow` needs a shorter request, and `fatal` needs a person. */
    readonly kind: 'temporary' | 'overflow' | 'fatal',
    message: string,
    readonly details: {
      retryAfterMs?: number;
      /** The provider refused before it generated anything. */
      refused?: boolean;
      /** It is limiting requests or is overloaded, which can take minutes to pass. */
      busy?: boolean;
    } = {},
  ) {
    super(message);
  }
}

/**
 * Takes an agent's turn in place of its model, as an agent that runs outside Muster does. It goes one round at a time,
 * each up to its next calls, so mail, steering, limits, calls and the journal work as they do for a model.
 */
export interface Driver {
  /** As a model's. `rewinds` counts those of the conversation. */
  stream(
    request: ModelRequest & { epoch: number; rewinds: number },
    onDelta: (channel: Channel, text: string) => void,
    signal: AbortSignal,
  ): Promise<ModelReply>;
  /** For a call that the agent carries out itself, the tool that follows it to its end. */
  ownTool?(call: ModelCall): Tool | undefined;
  /** It has gone on from its own call, and would have to be interrupted to be told anything. */
  isDeaf?(): boolean;
}

export interface Model {
  /** Makes one attempt. Rejects with a `ModelError` in plain words unless the provider finished its reply. */
  stream(
    request: ModelRequest,
    onDelta: (channel: Channel, text: string) => void,
    signal: AbortSignal,
  ): Promise<ModelReply>;
  readonly name: string;
  /** What `usage` costs in dollars, if the prices are known. */
  price(usage: Usage): number | undefined;
  /** In tokens. */
  readonly contextWindow: number;
}

export interface ModelLibrary {
  /** The first of `wanted` that is known, or else the default for a leader or for a member; in an outage, its fallback. */
  choose(wanted: readonly (string | undefined)[], place: 'leader' | 'member'): Model;
  knows(name: string): boolean;
  /** Those to offer in the place of a name that is not known. */
  names(): string[];
}

/** What an agent has for one turn. */
export interface Equipment {
  workspace: string;
  tools: readonly Tool[];
  /** Facts for the model by topic, such as the workspace's instructions. Each is sent again only when it has changed. */
  news: Readonly<Record<string, string>>;
  gates: readonly Gate[];
  /**
   * Takes in the agent's work, as by a merge, once its result has passed every gate. A `conflict` sends the result back,
   * and a `remark` goes with it to its reader. After a crash it is called again, with the same `round`.
   */
  onAccepted?(result: AcceptedResult): Promise<{ conflict?: string; remark?: string }>;
  /** The agent waits for it. After a crash it may be called again. */
  onMilestone?(milestone: Milestone, moment: Moment): Promise<void>;
  /** Team tools pass no middleware, so that they take effect at once. Only for this does `assign` wait. */
  aroundAssign?: Middleware['aroundPrepare'];
  /** Takes the turn in place of the agent's model. It keeps its own context, so Muster does not compact its history. */
  driver?: Driver;
  /** Why the agent cannot take this turn. Its mail still passes its gates first. */
  fault?: string;
}

/** An agent is about to read its first mail, or to have its history summarised, or to go on from the summary. */
export type Milestone = 'starting' | 'compacting' | 'compacted';

export interface AcceptedResult {
  /** The round whose reply it is. No other in the conversation has that number. */
  round: number;
  epoch: number;
  signal: AbortSignal;
}

/** A check on an agent's mail, on all that it says, or on its result. After a crash it runs again, so it must be safe to repeat. */
export interface Gate {
  on: 'input' | 'output' | 'result';
  /** How often it may send one result back before the agent fails, if not three times. */
  maxReturns?: number;
  check(text: string, context: GateContext): Promise<GateOutcome>;
}

export interface GateContext extends Moment {
  /** The text is a message from a person. */
  isFromUser: boolean;
  /** How often the agent's reply or result has been sent back since it was given this work. */
  returns: number;
  /** Has a role judge `question` in a fresh context. */
  review(role: string, question: string): Promise<Verdict>;
}

/** Without `pass`, the judge is in doubt or could not decide. That is neither a pass nor a rejection: the user decides. */
export interface Verdict {
  pass?: boolean;
  reason: string;
}

/** A gate's verdict. A pass may change the text. A `reason` goes to whoever wrote it. */
export type GateOutcome = { pass: true; text?: string } | { pass?: false; reason: string };

export type Ruling =
  | { effect: 'allow' }
  | { effect: 'deny'; reason: string }
  /** With `needsUser`, no reviewer or change of mode decides in their place. */
  | { effect: 'ask'; reason: string; remember: Rule[]; needsUser?: boolean };

/** `remembered` is what the user has allowed for the conversation. The role's own rules are in the scope's setup. */
export type Permit = (action: Action, scope: Scope, remembered: readonly Rule[]) => Ruling;

export interface Role extends Omit<Setup, 'prompt' | 'tools' | 'delegates' | 'allowance'> {
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly prompt: string;
  readonly tools: readonly WorkToolName[];
  /** Ids of the roles that it may assign work to; `*` is any. */
  readonly delegates: readonly string[];
  /** Whether it may be given a task. The Team Leader may not. */
  readonly delegatable: boolean;
  readonly maxTurns?: number;
  /** In seconds. */
  readonly timeout?: number;
  /** Each of its members works in a checkout of its own. */
  readonly isolated?: boolean;
  /** Whether what it remembers holds in every workspace (`user`) or in this one. */
  readonly memory?: 'user' | 'project' | 'local';
  /** This and the next are as its file has them. They may hold secrets, so they are no part of the journal's `Setup`. */
  readonly hooks?: Readonly<Record<string, unknown>>;
  /** Names of servers that are configured elsewhere, and maps from names to entries. */
  readonly mcpServers?: readonly (string | Readonly<Record<string, unknown>>)[];
}

export interface Catalog {
  /** The roles of a workspace, as its files are now. */
  roles(workspace: string): readonly Role[];
}

/** An entry with its event still as JSON, so that it is encoded once for the store and all viewers. */
export interface StoredEntry {
  seq: number;
  at: number;
  json: string;
}

/** Another server has written to the conversation, or has deleted it. */
export class StaleJournal extends Error {}

/** The conversations of one workspace that are shared or, with a `creator`, that person's. */
export interface Circle {
  workspace: string;
  creator?: string;
  /** The id of one to leave out. */
  except: string;
}

/** A text of an event, or the part of it that a search was about. */
export interface Passage {
  listing: Listing;
  seq: number;
  text: string;
}

export interface Store {
  /** Atomic and durable. Rejects with `StaleJournal` unless the conversation ends at `expectedSeq`; 0 creates it. */
  append(listing: Listing, expectedSeq: number, entries: StoredEntry[]): Promise<void>;
  /** Up to `limit` entries that follow `after`: fewer if they are large, and none only at the end. */
  read(conversation: string, after: number, limit: number): Promise<StoredEntry[]>;
  /** Keeps a cache of a conversation's projections, in place of the one before. It may be lost or dropped at any time. */
  saveSnapshot(conversation: string, snapshot: Uint8Array): Promise<void>;
  loadSnapshot(conversation: string): Promise<Uint8Array | undefined>;
  list(): Promise<Listing[]>;
  find(conversation: string): Promise<Listing | undefined>;
  /** Replaces a listing without an event, unless it is no longer `from`. */
  relist(from: Listing, to: Listing): Promise<void>;
  /** With `among`, only in those conversations. `except` has, by conversation, the events to leave out. */
  search(words: string, among?: readonly string[], except?: Record<string, Span[]>): Promise<SearchHit[]>;
  /** The newest texts that hold all of the case-folded `words`, and those that hold any. With no words, the newest of all. */
  passages(words: readonly string[], circle: Circle): Promise<Passage[]>;
  /** Leaves no trace of it in the data folder. False if there was none. */
  delete(conversation: string): Promise<boolean>;
}

export interface StoredRecord {
  id: string;
  version: number;
  json: string;
}

/** Small documents that belong to no journal, such as tokens and schedules, by kind and id. */
export interface Records {
  /** In the order of their ids. */
  records(kind: string): Promise<StoredRecord[]>;
  record(kind: string, id: string): Promise<StoredRecord | undefined>;
  /** Durable. False unless the record is at `expectedVersion`; 0 creates it. Its version is then one higher. */
  putRecord(kind: string, id: string, json: string, expectedVersion: number): Promise<boolean>;
  /** False if there was none. */
  removeRecord(kind: string, id: string): Promise<boolean>;
}

export interface Checkpoints {
  /** Takes back this conversation's changes from epoch `from` on. What that writes is itself a change, of `epoch`. */
  rewind(request: {
    conversation: string;
    state: Pick<TeamState, 'workspace' | 'branch'>;
    from: number;
    epoch: number;
    overwrite: readonly string[];
    /** Stores the rewind's event, once the files have gone back. If that event is never stored, they return. */
    commit(report: ReplyTo<'rewind'>): Promise<void>;
  }): Promise<ReplyTo<'rewind'>>;
}
