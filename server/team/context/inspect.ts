import type { AgentContext } from '../../../shared/api/conversations.ts';
import { schemaOf } from '../calls/repair.ts';
import { scopeOf } from '../calls/scope.ts';
import { toolsOf } from '../calls/toolbox.ts';
import { projectAt } from '../journal/replay.ts';
import { requireAgent } from '../loop/roster.ts';
import type { Team } from '../team.ts';
import { systemPrompt } from './prompts.ts';

/** What the agent's model was last sent, as of event `seq` or now. The tools are described as they are now. */
export async function contextOf(team: Team, name: string, seq?: number): Promise<AgentContext> {
  const { world, journal } = team;
  const { state, contexts } =
    seq === undefined ? team.projections : await projectAt(world.store, journal.conversation, team.state.rewinds, seq);
  const agent = requireAgent(state, name);
  const history = contexts.of(agent.name);
  const { setup, messages, sent } = history;
  const leaders = scopeOf(team, requireAgent(team.state, 'leader'));
  const equipment =
    team.equipment.get(agent.name) ?? (await world.equip({ ...leaders, agent: agent.name, role: agent.role, setup }));
  return {
    system: systemPrompt(agent, history),
    tools: toolsOf({ state, world }, agent, setup, equipment).map((tool) => ({
      name: tool.name,
      description: tool.description,
      parameters: schemaOf(tool),
    })),
    messages: messages.slice(0, sent),
  };
}
