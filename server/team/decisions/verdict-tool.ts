import { z } from 'zod';
import { define, words } from '../calls/team-tool.ts';
import type { Verdict } from '../ports.ts';

export const VerdictArguments = z.object({
  pass: z.boolean(),
  reason: words.describe('The evidence, and exactly what must change.'),
  needs_user: z.boolean().optional().describe('You are in doubt, or only the user can unblock the work.'),
});

/** Throws if `args` are not those of the tool. */
export function verdictIn(args: unknown): Verdict {
  const { pass, reason, needs_user: needsUser } = VerdictArguments.parse(args);
  return { pass: needsUser ? undefined : pass, reason };
}

/** How every reviewer and every guardrail's judge decides. */
export const verdictTool = define({
  name: 'verdict',
  description: 'Give your decision, which ends your review. This is the only way to.',
  parameters: VerdictArguments,
  run(args, { team, agent }) {
    // It is acted on once this call has its outcome.
    team.record({ type: 'verdict.given', agent: agent.name, ...verdictIn(args) });
    return 'Recorded.';
  },
});
