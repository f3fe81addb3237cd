// A final reply on its way through the gates, to become a result or to be sent back.
import type { Agent } from '../../../shared/state/team-state.ts';
import { runAgentJob } from '../loop/equipment.ts';
import { fail } from '../loop/stop.ts';
import { giveResult } from '../loop/turn.ts';
import { notify } from '../mail/mail.ts';
import type { Equipment } from '../ports.ts';
import type { Team } from '../team.ts';
import { checkGates } from './check.ts';
import { gatesOn, type Passage, runGates } from './gates.ts';

const MAX_RETURNS = 3;

/** Returns a result or a reply to the agent with the reason, up to a limit. */
export function sendBack(team: Team, agent: Agent, what: 'result' | 'reply', reason: string): void {
  const exhausted = agent.returns >= MAX_RETURNS;
  team.record({ type: 'result.returned', agent: agent.name, reason });
  if (exhausted)
    fail(
      team,
      agent,
      `The ${what} of ${agent.name} was sent back ${MAX_RETURNS} times, and still does not pass: ${reason}`,
    );
  else
    notify(
      team,
      agent.name,
      `Your ${what} was not accepted. ${reason}\nPut that right, then give your full ${what} again.`,
    );
}

export function checkOffer(
  team: Team,
  agent: Agent,
  { text, round }: NonNullable<Agent['offer']>,
  equipment: Equipment,
): void {
  const check = (signal: AbortSignal): Promise<Passage> =>
    runGates(team, agent, [...checkGates(team, agent), ...gatesOn(equipment, 'result')], text, signal);
  runAgentJob(team, agent, check, (passage) => {
    team.equipment.delete(agent.name);
    if (!passage.pass) sendBack(team, agent, 'result', passage.reason);
    else if (agent.parent)
      giveResult(team, agent, passage.text, passage.text === text ? round : undefined, passage.remarks);
    else team.record({ type: 'result.accepted', agent: agent.name });
  });
}
