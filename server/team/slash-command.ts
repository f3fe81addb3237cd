// What a person can start with `/NAME arguments`. Features offer these through `slashCommands`.
import type { CommandTerms } from '../../shared/protocol/rules.ts';
import type { Scope } from './tool.ts';

export interface SlashCommand {
  /** Without the slash, and with no spaces. `/review` also finds `tools:review`, unless another command has that name. */
  name: string;
  description: string;
  /** The arguments that it takes, such as `[branch]`. */
  hint?: string;
  /** Where it comes from, in a word or two, such as `workspace` or `MCP server github`. */
  from: string;
  /** The skill that it makes active. */
  skill?: string;
  terms?: CommandTerms;
  /** Gives the words that the recipient reads. `args` is all that follows the name. What it throws is shown to the sender. */
  fill(args: string, context: FillContext): Promise<string>;
}

export interface FillContext {
  /** The recipient's. */
  scope: Scope;
  signal: AbortSignal;
  /** Calls one of the recipient's work tools, under the conversation's permissions. Rejects if it is refused. */
  call(tool: string, args: object): Promise<{ ok: boolean; output: string }>;
}
