import type { Call, EventOf, Outcome } from '../../shared/events.ts';
import { LEADER } from '../../shared/names.ts';
import { owedBy } from '../../shared/team-queries.ts';
import type { Agent } from '../../shared/team-state.ts';
import { clip } from '../../shared/text.ts';
import { notify } from './mail.ts';
import type { Team } from './team.ts';

export function finishCall(
  team: Team,
  agent: string,
  { call, tool }: Call,
  outcome: Outcome,
  output: string,
  job?: EventOf<'tool.finished'>['job'],
): void {
  team.record({ type: 'tool.finished', agent, call, tool, outcome, output, job });
}

/** Reports the end of a background command. `cutShort`: it was killed by a stop or a restart, which is nothing to act on. */
export function finishJob(
  team: Team,
  agent: Agent,
  job: Agent['jobs'][number],
  output: string,
  cutShort: boolean,
): void {
  const atWork = agent.name === LEADER || owedBy(team.state, agent.name, 'task').length > 0;
  const urgency = job.awaited || (atWork && !cutShort) ? 'wake' : 'quiet';
  notify(team, agent.name, `Background command ${job.call} has ended: ${clip(job.arguments, 200)}\n${output}`, {
    job: job.call,
    urgency,
  });
}

export function skipUnstartedCalls(team: Team, agent: Agent, why: string): void {
  for (const { approval, agent: asker } of team.state.approvals)
    if (asker === agent.name) team.record({ type: 'approval.decided', approval, allow: false, by: 'system' });
  for (const call of agent.calls) if (call.startedAt === undefined) finishCall(team, agent.name, call, 'skipped', why);
}
