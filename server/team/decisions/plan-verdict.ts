import { z } from 'zod';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { owedBy } from '../../../shared/state/team-queries.ts';
import { define } from '../calls/team-tool.ts';
import { requireAgent } from '../loop/roster.ts';
import { isLeftToUser } from './decision.ts';
import { settle } from './settle.ts';
import { VerdictArguments, verdictIn, verdictTool } from './verdict-tool.ts';

/** The `verdict` tool as an assigner has it. Several of its members may have plans, so it says whose it judges. */
export const planVerdictTool = define({
  name: verdictTool.name,
  description: 'Decide on a member’s plan. If it passes, the member carries it out.',
  parameters: VerdictArguments.extend({ member: z.string() }),
  run(args, { team, agent }) {
    const { name } = requireAgent(team.state, args.member, agent);
    const plan = owedBy(team.state, agent.name, 'question').find(({ from, plan }) => plan && from === name);
    if (!plan) throw new Refusal('not_found', `${name} has no plan that waits for your verdict.`);
    if (isLeftToUser(team.state, plan)) throw new Refusal('conflict', `You left the plan of ${name} to the user.`);
    const verdict = verdictIn(args);
    settle(team, { subject: { type: 'plan', id: plan.message } }, verdict, { by: 'reviewer' });
    return verdict.pass === undefined ? 'The user will decide.' : `Sent to ${name}.`;
  },
});
