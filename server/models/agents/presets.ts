// What Muster knows of each vendor's agent.
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';

export interface Preset {
  /** What people call it. */
  title: string;
  command: string;
  args?: string[];
  env?: Record<string, string>;
  /** Variables that it gets from Muster's environment, although a command would not. The host of any URL in them is allowed. */
  variables?: string[];
  /** Its vendor's hosts, which it reaches in every permission mode. */
  hosts?: string[];
  /** Files below the home folder that hold its login. It may write them, to renew a token. */
  login?: string[];
  /** Files and folders below the home folder that it may only read, such as its settings. */
  settings?: string[];
  /** The mode of its own in which it asks before it changes anything. */
  mode?: string;
  /** The `_meta` of `session/new` and `session/load`. */
  meta?: Record<string, unknown>;
  /** Whether a call that it announces is one to Muster's MCP server, where the call's title does not show that. */
  isTeamCall?(call: ToolCallUpdate): boolean;
}

/** By their names in the model library. */
export const AGENT_PRESETS: Record<string, Preset> = {};
