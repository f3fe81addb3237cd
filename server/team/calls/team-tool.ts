import { z } from 'zod';
import type { Agent } from '../../../shared/state/team-state.ts';
import type { Team } from '../team.ts';
import type { Action, ToolSpec } from '../tool.ts';

/** A tool whose whole effect is events, so that effect and result are committed together. It refuses before it records. */
export interface TeamTool<Args = unknown> extends ToolSpec<Args> {
  /** Whether the call blocks until its mail has a reply, which is then its result. */
  blocks?(args: Args): boolean;
  /** What permissions judge first, if anything. */
  action?(args: Args, team: Team, agent: Agent): Action | undefined;
  run(args: Args, caller: { team: Team; agent: Agent; call: string }): string;
}

export const define = <Args>(tool: TeamTool<Args>): TeamTool => tool;
export const words = z.string().refine((text) => text.trim(), 'is empty');
