// The declarations of `muster-team` are made from this file, so it rests on `shared/` alone. `index.ts` implements it.
import type { z } from 'zod';
import type { HookEvent, HookInput, HookOutput } from '../../../shared/api/library/hooks.ts';
import type { Client } from '../../../shared/client/client.ts';
import type { PermissionMode } from '../../../shared/protocol/names.ts';

export { RunError, type RunOptions, type RunResult } from '../../../shared/client/run.ts';

/** For whom a function is called. */
export interface Caller {
  conversation: string;
  /** `leader`, or a member's name. */
  agent: string;
  role: string;
  workspace: string;
  /** Aborts when the agent is stopped, the time is up or Muster closes. */
  signal: AbortSignal;
}

export interface CustomTool<Schema extends z.ZodObject = z.ZodObject> {
  /** Models and role files call it `app__NAME`. */
  name: string;
  description: string;
  parameters: Schema;
  /** It changes nothing, so it runs unasked in every mode, beside other reads, and again after a crash. */
  readOnly?: boolean;
  /** Seconds, in place of the common `timeout`. */
  timeout?: number;
  /** Returns text for the model, or any other value to be sent as JSON. A throw becomes an error result. */
  run(args: z.output<Schema>, caller: Caller): unknown;
}

/** With `ask`, the user decides. `reason` goes to whoever wrote the text. */
export type GuardrailVerdict = { pass: true; text?: string } | { pass: false; reason: string; ask?: boolean };

export interface CustomGuardrail {
  /** An agent's mail, all that it says, or its result. Only the first two can pass with another `text`. */
  on: 'input' | 'output' | 'result';
  /** Ids of the roles that it binds. By default, all. */
  roles?: readonly string[];
  check(text: string, caller: Caller): GuardrailVerdict | Promise<GuardrailVerdict>;
}

export type { HookInput, HookOutput };

/** It takes what a hook's command reads, and may return what one prints. A throw is a failure. */
export type HookFunction = (
  input: HookInput,
  caller: Caller,
) => HookOutput | undefined | Promise<HookOutput | undefined>;

export interface HookGroup {
  /** Such as `Edit|Write`. By default, all. */
  matcher?: string;
  hooks: readonly HookFunction[];
  /** Seconds, in place of the common `timeout`. */
  timeout?: number;
}

export interface Additions {
  hooks?: { [Event in HookEvent]?: readonly HookGroup[] };
  tools?: readonly CustomTool[];
  guardrails?: readonly CustomGuardrail[];
  /** Called at the start of each turn. The agent is told the text whenever it has changed. */
  instructions?(caller: Caller): string | undefined | Promise<string | undefined>;
  /** Seconds that any one of these functions may take. 60 by default. */
  timeout?: number;
}

export interface MusterOptions extends Additions {
  /** The folder for conversations and settings. It is made if need be. */
  data: string;
  /** By default, the current folder. */
  workspace?: string;
  /** By default, a free one. */
  port?: number;
  host?: string;
  /** Where a reverse proxy serves it. */
  publicUrl?: string;
  permissions?: PermissionMode;
  /** Folders whose files shadow all others. */
  roles?: readonly string[];
  skills?: readonly string[];
  workflows?: readonly string[];
  /** Variables that choose the model, the token or the database, over those of the process. */
  env?: Readonly<Record<string, string | undefined>>;
}

export interface Muster {
  url: string;
  /** The owner's. */
  token: string;
  /** Opens the page, with the token. */
  link: string;
  client: Client;
  run: Client['run'];
  /** Pauses the teams at work, and gives back the port and the data folder. */
  close(): Promise<void>;
}

/** Gives `run` the type of its arguments. */
export const defineTool = <Schema extends z.ZodObject>(tool: CustomTool<Schema>): CustomTool<Schema> => tool;

/** Starts a server in this process. */
export declare function createMuster(options: MusterOptions): Promise<Muster>;
