// The hooks of an agent's turn: a user's message and a stop are gates, and a start and a compaction are milestones.
import type { HookEvent } from '../../../shared/api/library/hooks.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import type { Equipment, Gate, GateOutcome, Milestone } from '../../team/ports.ts';
import type { Scope } from '../../team/tool.ts';
import type { Answer } from './answer.ts';
import type { Hook } from './config.ts';
import type { Fire, Occurrence } from './fire.ts';

/** As in Claude Code. */
const MAX_BLOCKED_STOPS = 8;

const outcomeOf = ({ decision, reason = '' }: Answer): GateOutcome =>
  decision === 'block' ? { pass: false, reason } : { pass: true };

function occurrencesAt(milestone: Milestone, { agent, role, model }: Scope): Occurrence[] {
  const start = (source: 'startup' | 'compact'): Occurrence[] =>
    agent === LEADER
      ? [{ event: 'SessionStart', names: [source], fields: { source, model } }]
      : [{ event: 'SubagentStart', names: [role], fields: {} }];
  if (milestone === 'starting') return start('startup');
  if (milestone === 'compacting')
    return [{ event: 'PreCompact', names: ['auto'], fields: { trigger: 'auto', custom_instructions: '' } }];
  return [{ event: 'PostCompact', names: ['auto'], fields: { trigger: 'auto' } }, ...start('compact')];
}

export function turnHooks(hooks: readonly Hook[], scope: Scope, fire: Fire): Partial<Equipment> {
  const names = [scope.role];
  const has = (event: HookEvent): boolean => hooks.some((hook) => hook.event === event && hook.matches(names));
  const stop = scope.agent === LEADER ? 'Stop' : 'SubagentStop';

  const onPrompt: Gate = {
    on: 'input',
    check: async (prompt, context) =>
      outcomeOf(context.isFromUser ? await fire({ event: 'UserPromptSubmit', fields: { prompt } }, context) : {}),
  };
  const onStop: Gate = {
    on: 'result',
    maxReturns: MAX_BLOCKED_STOPS,
    async check(reply, context) {
      const fields = { stop_hook_active: context.returns > 0, last_assistant_message: reply };
      return outcomeOf(await fire({ event: stop, names, fields }, context));
    },
  };
  return {
    gates: [...(has('UserPromptSubmit') ? [onPrompt] : []), ...(has(stop) ? [onStop] : [])],
    async onMilestone(milestone, moment) {
      for (const occurrence of occurrencesAt(milestone, scope)) await fire(occurrence, moment);
    },
  };
}
