// What a hook's exit code and output mean.
import { type HookEvent, HookOutput } from '../../../shared/api/library/hooks.ts';
import { describeFaults, validate } from '../../../shared/protocol/field-faults.ts';
import { clip } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';

const BLOCKING_EXIT = 2;
/** For these, what a hook prints is context, unless it is JSON. */
const TAKE_PLAIN_TEXT: HookEvent[] = ['SessionStart', 'UserPromptSubmit'];
const DECISIONS = {
  allow: 'allow',
  approve: 'allow',
  ask: 'ask',
  defer: 'ask',
  deny: 'block',
  block: 'block',
} as const;

export interface Exit {
  code: number;
  stdout: string;
  stderr: string;
}

export interface Answer {
  decision?: 'allow' | 'ask' | 'block';
  reason?: string;
  /** For the agent. */
  context?: string;
  /** For people. */
  message?: string;
  /** Why the agent is to stop altogether. */
  stop?: string;
  input?: Record<string, unknown>;
  response?: unknown;
}

/** Throws if it is not in Claude Code's form. */
export function answerOfOutput(value: unknown): Answer {
  const { data: output, faults } = validate(HookOutput, value ?? {});
  if (faults) throw new Error(`Its answer is not valid. ${describeFaults(faults)}`);
  const specific = output.hookSpecificOutput ?? {};
  const { behavior, message, updatedInput, interrupt } = specific.decision ?? {};
  const decision = output.decision === 'block' ? 'block' : (specific.permissionDecision ?? behavior ?? output.decision);
  return {
    decision: decision ? DECISIONS[decision] : undefined,
    reason: specific.permissionDecisionReason || message || output.reason || undefined,
    context: specific.additionalContext || undefined,
    message: output.systemMessage || undefined,
    stop: output.continue === false || interrupt ? (output.stopReason ?? message ?? '') : undefined,
    input: specific.updatedInput ?? updatedInput ?? undefined,
    response: specific.updatedToolOutput ?? specific.updatedMCPToolOutput ?? undefined,
  };
}

/** Throws if the hook has failed. */
export function answerOfExit(event: HookEvent, { code, stdout, stderr }: Exit): Answer {
  const [printed, errors] = [stdout.trim(), stderr.trim()];
  const json: unknown = printed.startsWith('{') ? unlessFails(() => JSON.parse(printed)) : undefined;
  if (code === BLOCKING_EXIT) {
    const answer = unlessFails(() => answerOfOutput(json)) ?? {};
    return { ...answer, decision: 'block', reason: (answer.decision === 'block' && answer.reason) || errors };
  }
  const answer = answerOfOutput(json);
  const hasDecided = answer.decision === 'block' || answer.decision === 'ask' || answer.stop !== undefined;
  if (code !== 0 && !hasDecided) throw new Error(`It ended with exit code ${code}.\n${errors || printed}`.trim());
  if (json) return answer;
  if (TAKE_PLAIN_TEXT.includes(event)) return { context: printed || undefined };
  // A refusal with a stray quote in its reason must not pass for silence.
  if (printed.startsWith('{')) throw new Error(`What it printed is not valid JSON: ${clip(printed, 500)}`);
  return {};
}
