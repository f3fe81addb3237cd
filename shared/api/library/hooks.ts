// What a hook is given and what it may answer, in Claude Code's form.
import { z } from 'zod';

export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'SubagentStart',
  'SubagentStop',
  'Stop',
  'PreCompact',
  'PostCompact',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export interface HookInput {
  hook_event_name: HookEvent;
  /** The conversation. */
  session_id: string;
  transcript_path: string;
  cwd: string;
  permission_mode: string;
  /** A member's name. This and the next two are left out for the leader. */
  agent_id?: string;
  /** A member's role. */
  agent_type?: string;
  agent_transcript_path?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_use_id?: string;
  tool_response?: unknown;
  error?: string;
  duration_ms?: number;
  prompt?: string;
  source?: 'startup' | 'compact';
  model?: string;
  trigger?: 'auto';
  custom_instructions?: string;
  compact_summary?: string;
  stop_hook_active?: boolean;
  last_assistant_message?: string;
}

const text = z.string().nullish();
const toolInput = z.record(z.string(), z.unknown()).nullish();

export const HookOutput = z.object({
  continue: z.boolean().nullish(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(['approve', 'block']).nullish(),
  reason: text,
  hookSpecificOutput: z
    .object({
      hookEventName: text,
      additionalContext: text,
      permissionDecision: z.enum(['allow', 'deny', 'ask', 'defer']).nullish(),
      permissionDecisionReason: text,
      updatedInput: toolInput,
      updatedToolOutput: z.unknown().optional(),
      updatedMCPToolOutput: z.unknown().optional(),
      decision: z
        .object({
          behavior: z.enum(['allow', 'deny']),
          message: text,
          updatedInput: toolInput,
          interrupt: z.boolean().nullish(),
        })
        .nullish(),
    })
    .nullish(),
});
export type HookOutput = z.infer<typeof HookOutput>;
