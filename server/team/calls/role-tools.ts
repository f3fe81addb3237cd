// The team tools that a role asks for in its file.
import { z } from 'zod';
import type { Setup } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { owedBy } from '../../../shared/state/team-queries.ts';
import { oncePer } from '../../../shared/util/once.ts';
import { findRole, givingWorkTo, setupOf } from '../loop/members.ts';
import { post } from '../mail/mail.ts';
import type { Action } from '../tool.ts';
import { define, type TeamTool, words } from './team-tool.ts';

const PLAN_REVIEW: Action = {
  kind: 'review',
  target: '',
  question: 'It may change things only once you approve its plan.',
};

const submitPlan = define({
  name: 'submit_plan',
  description:
    'Put your plan to whoever gave you the task, and wait. If it is not approved, revise it and submit again.',
  parameters: z.object({ plan: words }),
  action: (_args, _team, { parent }) => (parent ? undefined : PLAN_REVIEW),
  run({ plan }, { team, agent, call }) {
    if (!agent.parent) {
      team.record({ type: 'plan.approved', agent: agent.name });
      return 'Approved.';
    }
    const to = owedBy(team.state, agent.name, 'task')[0]?.from ?? agent.parent;
    const guidance = ['This is a plan. Decide on it with verdict.'];
    post(team, { from: agent.name, to, kind: 'question', text: plan, guidance, urgency: 'wake', plan: true, call });
    return '';
  },
});

const handoffTo = (ids: string[]): TeamTool =>
  define({
    name: 'handoff',
    description: `Pass this conversation, with its history, to a role that suits it better: ${ids.join(', ')}.`,
    parameters: z.object({ to: z.string(), note: z.string().optional().describe('What it should know.') }),
    action: ({ to }, team) => givingWorkTo(team, to),
    run({ to, note }, { team, agent }) {
      // As a role without plans, it could change things that nobody has approved.
      if (agent.plan === 'needed') throw new Refusal('forbidden', 'You can hand off only once your plan is approved.');
      const roles = team.world.catalog.roles(team.state.workspace);
      const role = findRole(roles, to);
      if (!role || !ids.some((id) => findRole(roles, id) === role))
        throw new Refusal('not_found', `You can hand off only to an existing role among: ${ids.join(', ')}.`);
      if (team.historyOf(agent).setup.untrusted && !role.untrusted)
        throw new Refusal('forbidden', 'Until the user trusts this workspace, its roles hand off only to each other.');
      const from = agent.role;
      const freed = team.historyOf(agent).setup.output && !role.output ? ' Your reply need no longer be JSON.' : '';
      team.record({ type: 'agent.configured', agent: agent.name, setup: setupOf(role), role: role.id });
      return `The role ${from} has handed off to you, ${role.name}. Go on from here.${freed}${note ? ` Its note: ${note}` : ''}`;
    },
  });

/** The same objects for each setup, so that their encoding is cached. */
export const roleToolsOf = oncePer(({ plans, handoffs = [] }: Setup): readonly TeamTool[] => [
  ...(plans ? [submitPlan] : []),
  ...(handoffs.length > 0 ? [handoffTo(handoffs)] : []),
]);
