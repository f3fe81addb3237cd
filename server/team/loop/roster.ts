import { sameName, USER } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { owedBy, waitsOn } from '../../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../../shared/state/team-state.ts';
import { headline } from '../../../shared/util/text.ts';
import { describeCheck } from '../process/describe-check.ts';

export const agentNamed = (state: TeamState, name: string): Agent | undefined =>
  state.agents.find((agent) => sameName(agent.name, name.trim()));

/** The agent that a person or a model means by `name`. The refusal lists the roster, so the next try can succeed. */
export function requireAgent(state: TeamState, name: string, self?: Agent): Agent {
  const agent = agentNamed(state, name);
  if (agent && agent !== self) return agent;
  throw new Refusal('not_found', `${whyNot(state, name, agent)} The team is: ${rosterNames(state)}.`);
}

/** No agent can write to a reviewer. */
export const requireRecipient = (state: TeamState, name: string, self: Agent): string =>
  sameName(name.trim(), USER)
    ? USER
    : requireAgent({ ...state, agents: state.agents.filter(({ reviews }) => !reviews) }, name, self).name;

export function whyNot(state: TeamState, name: string, self?: Agent): string {
  if (self) return `${self.name} is you.`;
  const dismissed = state.dismissed.some((gone) => sameName(gone, name.trim()));
  return `"${headline(name, 100)}" ${dismissed ? 'was dismissed' : 'is not on the team'}.`;
}

export const rosterNames = (state: TeamState): string => state.agents.map((agent) => agent.name).join(', ');

/** One line for each agent: its state, its open tasks and whom it waits on. */
export function describeTeam(state: TeamState, agents: readonly Agent[] = state.agents): string {
  const describe = (agent: Agent): string => {
    const tasks = owedBy(state, agent.name, 'task').flatMap(({ task, from, text }) => [
      `task ${task} from ${from}: ${JSON.stringify(headline(text, 240))}`,
      describeCheck(state, task),
    ]);
    const awaited = waitsOn(state, agent).join(', ');
    const facts = [agent.state, agent.failure, ...tasks, awaited && `awaits ${awaited}`];
    return `- ${agent.name} (${agent.role}): ${facts.filter(Boolean).join('; ')}`;
  };
  return agents.map(describe).join('\n');
}
