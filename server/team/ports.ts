// What a team needs from the world. The rest of the server implements these, and `main.ts` wires them together.
import type { z } from 'zod';
import type { Listing, SearchHit } from '../../shared/api.ts';
import type { Call, Usage } from '../../shared/events.ts';
import type { Channel } from '../../shared/frames.ts';
import type { PermissionMode, WorkToolName } from '../../shared/names.ts';

export type ModelCall = Omit<Call, 'call'>;

/** One message of an agent's history. It never changes once made, so its encoding can be cached by identity. */
export type Message =
  | { readonly role: 'user'; readonly text: string }
  | { readonly role: 'assistant'; readonly text: string; readonly calls: readonly ModelCall[] }
  | { readonly role: 'tool'; readonly providerId: string; readonly text: string };

/** A tool as a model sees it. Each tool has one such object for good, so this too can be cached by identity. */
export interface ToolSpec<Args = unknown> {
  name: string;
  description: string;
  parameters: z.ZodType<Args>;
}

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ToolSpec[];
}

/** What a finished stream held besides the text and reasoning, which came as deltas. */
export interface ModelReply {
  calls: ModelCall[];
  /** The model reached its output limit, so its calls may be incomplete. */
  cutOff: boolean;
  usage?: Usage;
}

export class ModelError extends Error {
  constructor(
    /** `temporary` is worth another attempt, `overflow` needs a shorter request, and `fatal` needs a person. */
    readonly kind: 'temporary' | 'overflow' | 'fatal',
    message: string,
    readonly details: {
      retryAfterMs?: number /** The provider refused before it generated anything. */;
      refused?: boolean;
    } = {},
  ) {
    super(message);
  }
}

export interface Model {
  /** In tokens. */
  readonly contextWindow: number;
  /** Makes one attempt. Rejects with a `ModelError` in plain words unless the provider finished its reply. */
  stream(
    request: ModelRequest,
    onDelta: (channel: Channel, text: string) => void,
    signal: AbortSignal,
  ): Promise<ModelReply>;
}

export interface ToolContext {
  conversation: string;
  workspace: string;
  agent: string;
  call: string;
  /** Aborts when the work is no longer wanted. A tool that gives up throws; one that completes returns as usual. */
  signal: AbortSignal;
  /** Shows output to viewers while the tool runs. */
  onOutput(text: string): void;
  /** Ends the call with `text` while the tool runs on. What it then returns or throws reaches the agent as mail. */
  detach(text: string): void;
}

export interface Tool<Args = unknown> extends ToolSpec<Args> {
  /** Reads run side by side and may be repeated. A command moves to the background when its agent is interrupted. */
  access: 'read' | 'write' | 'command';
  /** Returns what the model is told. A throw becomes an error result with the error's message. */
  run(args: Args, context: ToolContext): Promise<string>;
}

export type Permit = (mode: PermissionMode, tool: Tool) => 'allow' | 'ask' | 'deny';

export interface Role {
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

export interface Store {
  /** Atomic and durable. Refuses unless the conversation ends at `expectedSeq`; 0 creates it. */
  append(listing: Listing, expectedSeq: number, entries: StoredEntry[]): Promise<void>;
  /** Up to `limit` entries that follow `after`: fewer if they are large, and none only at the end. */
  read(conversation: string, after: number, limit: number): Promise<StoredEntry[]>;
  list(): Promise<Listing[]>;
  search(words: string): Promise<SearchHit[]>;
  /** Leaves no trace of it on disk. False if there was none. */
  delete(conversation: string): Promise<boolean>;
}
