// What a work tool is, and how a feature steps into the calls of all tools.
import type { z } from 'zod';
import type { PermissionMode } from '../../shared/protocol/names.ts';
import type { HookAct, Image, Mail, Setup, Trait } from '../../shared/protocol/records.ts';
import type { ActionKind, Rule } from '../../shared/protocol/rules.ts';

/** A tool as a model sees it. Each tool has one such object for good, so this too can be cached by identity. */
export interface ToolSpec<Args = unknown> {
  name: string;
  description: string;
  parameters: z.ZodType<Args>;
  /** What the model is shown in place of `parameters`, for a tool whose schema comes from elsewhere. */
  jsonSchema?: Record<string, unknown>;
}

export interface Tool<Args = unknown> extends ToolSpec<Args> {
  /** Reads run side by side and may be repeated. A command moves to the background when its agent is interrupted. */
  access: 'read' | 'write' | 'command';
  /** A command that cannot move to the background, so an interrupt ends it. */
  endsOnInterrupt?: boolean;
  /** An outside agent carries the call out itself, so changing its arguments would change nothing. */
  isOutside?: boolean;
  /** People read its arguments, so the role's output guardrails check them as they do mail. */
  carriesWords?: boolean;
  /** What hooks know it as, if `name` had to be shortened or told apart from another. */
  fullName?: string;
  /** It is left out of requests, and the model calls it through a tool that `forwards`. */
  hidden?: boolean;
  /** A call with the `name` and `arguments` of a hidden tool is a call of that tool. Only any other comes to `prepare`. */
  forwards?: boolean;
  /** Works out what a call will do, and does nothing yet. A throw becomes an error result. */
  prepare(args: Args, scope: CallScope): PreparedCall | Promise<PreparedCall>;
}

/** `run` closes over whatever `prepare` found, such as a resolved path, so the action that was judged is the one that runs. */
export interface PreparedCall {
  /** What permissions judge before the call starts, if anything. */
  action?: Action;
  /** The call means to go on in the background, so an interrupt does not make its agent wait for it. */
  detaches?: boolean;
  traits?: Trait[];
  /** The arguments, if middleware has changed them. */
  changedArgs?: unknown;
  /** Returns what the model is told. A throw becomes an error result with the error's message. */
  run(context: ToolContext): Promise<ToolResult>;
}

export interface CallRequest {
  tool: Tool;
  args: unknown;
  scope: CallScope;
  moment: CallMoment;
}

/** A point in an agent's work at which a feature may do something slow. */
export interface Moment {
  /** The `seq` of the latest user's message, task or rewind. */
  epoch: number;
  /** Aborts when the work is no longer wanted. */
  signal: AbortSignal;
  /** Records what a hook did. `informed` also tells the agent, and `stopped` ends its turn. */
  report(act: HookAct): void;
}

export interface CallMoment extends Moment {
  /** A call that has waited for approval is prepared again, under the same id. */
  call: string;
  /** Whether permissions would put this action to a person or a reviewer. */
  wouldAsk(action: Action): boolean;
}

/** A call that permissions have allowed. */
export interface AllowedCall extends Omit<PreparedCall, 'run'>, Pick<Moment, 'report'> {
  tool: Tool;
  args: unknown;
  context: ToolContext;
}

/** Wraps the calls of every work tool, as middleware does in Hono. `next` is the rest of the list, and then the tool. */
export interface Middleware {
  /** Comes before permissions, so it can refuse a call before anyone is asked, or change its arguments or its action. */
  aroundPrepare?(request: CallRequest, next: (args?: unknown) => Promise<PreparedCall>): Promise<PreparedCall>;
  /** Comes after them. It may give `next` a changed context, and change the result or the error. */
  aroundCall?(call: AllowedCall, next: (context?: ToolContext) => Promise<ToolResult>): Promise<ToolResult>;
}

/** Something that a call does, as permissions judge it. */
export interface Action {
  kind: ActionKind;
  /** A path relative to the workspace, a command line, a host with any port that is not the usual one, or a name. */
  target: string;
  /** An MCP tool's name before it was shortened, which rules match too. */
  fullName?: string;
  /** Another tool has that full name, so a rule that allows it may mean the other. */
  hasNamesake?: boolean;
  /** Why it needs a person in every mode but `unrestricted`, unless a rule has allowed it. */
  caution?: string;
  /** It changes nothing, so even `readonly` and `ask` let it run. Reads of files and hosts always are. */
  harmless?: boolean;
  /** It changes Muster's own setup. Only the user allows it, for this call alone, and the agent is then equipped anew. */
  configures?: boolean;
  /** A hook has allowed it, so the mode does not ask. Rules and cautions still hold. */
  vouched?: boolean;
  /** Why the user must decide, as a hook can ask, in every mode and whatever was allowed before. */
  question?: string;
  /** The change as a unified diff. It is asked for only when a person is. */
  diff?(): string | undefined;
}

/** The checkout of a conversation with a branch of its own. An isolated member's is named by a number. */
export const TEAM_CHECKOUT = 'team';

/** Who is working, and where. */
export interface Scope {
  conversation: string;
  agent: string;
  role: string;
  setup: Setup;
  /** The name in the library of the model or outside agent that takes its turn. */
  model?: string;
  /** The conversation's workspace. */
  project: string;
  /** The folder that this agent works in: the project, or its checkout of it. */
  workspace: string;
  /** The conversation has a branch of its own, so the whole team works in a checkout. */
  branch?: boolean;
  /** Names that checkout within the conversation. Members that an isolated member starts share it. */
  checkout?: string;
  /** Its work is merged from that checkout, because it is the member that the checkout was made for. */
  ownsCheckout: boolean;
  /** The conversation's mode, or `roleMode` if that is stricter, or `readonly` while a plan awaits approval. */
  permissions: PermissionMode;
  /** The strictest mode that its role, or that of an agent above it, names. */
  roleMode?: PermissionMode;
  /** What the slash command that it works on allows. */
  allows?: readonly Rule[];
  /** Who started the conversation, for as long as it is not shared. */
  privateTo?: string;
  /** The skills of its role and its mail, and those that it has activated itself. */
  skills: readonly string[];
  activated: readonly string[];
  /** For a command: the folders of its active skills and its role, which it may read. */
  readable?: readonly string[];
  /** The start of the mail that begins this turn. */
  occasion: string;
  /** The topics of the news that it has been sent since it began, or since its history was last summarised. */
  told?: readonly string[];
  /** The server makes the call and not the agent: for a task's `check` or `files`, or for a slash command. */
  isServerCall?: boolean;
  /** A longer result, in characters, will not be passed on to the agent. */
  room?: number;
  /** It is a reviewer, and is to be shown the team's changes from this epoch on. */
  reviewsSince?: number;
}

export interface CallScope extends Scope {
  /** Whether exactly this URL came from the user, a search or a fetched page. */
  knowsUrl(url: string): boolean;
  /** Whether this call or check is in the conversation. One that a rewind has taken back is not. */
  knowsCall(call: string): boolean;
  isRunning?(call: string): boolean;
}

export interface ToolContext extends CallScope {
  call: string;
  /** The `seq` of the latest user's message, task or rewind. */
  epoch: number;
  /** Aborts when the work is no longer wanted. A tool that gives up throws; one that completes returns as usual. */
  signal: AbortSignal;
  /** Shows output to viewers while the tool runs. */
  onOutput(text: string): void;
  /** Is told when a command itself starts and exits, as against the work on its sandbox. */
  onProcess?(moment: 'started' | 'exited'): void;
  /** Tells the agent a fact before its next round, as `Equipment.news` does, unless it has been told already. */
  addNews?(topic: string, text: string): void;
  /** Ends the call with `text` while the tool runs on. What it then returns or throws reaches the agent as mail. */
  detach(text: string): void;
  /** Aborts `signal` at the agent's own wish, so the end of the call is no news that should wake it. */
  cancel?(): void;
  /** For what a running call finds that it needs. Asks the user if the mode says so, and rejects with any refusal. */
  consent(action: Action): Promise<void>;
  /** Asks the user, and gives nothing if they skip it or `signal` withdraws it. Only an agent's own call can ask. */
  ask?(question: Question, signal: AbortSignal): Promise<string | undefined>;
}

export type Question = Pick<Mail, 'text' | 'choices'>;

export type ToolResult = string | { text: string; images: Image[] };
