import type { Agent } from '../../../shared/state/team-state.ts';
import { momentOf } from '../calls/moment.ts';
import { planCompaction } from '../context/compaction.ts';
import type { Equipment, Milestone } from '../ports.ts';
import type { Team } from '../team.ts';
import { runAgentJob } from './equipment.ts';

function milestoneOf(team: Team, agent: Agent, { driver }: Equipment): Milestone | undefined {
  const history = team.historyOf(agent);
  if (history.fit === 'compacted') return 'compacted';
  if (history.messages.length === 0) return 'starting';
  if (driver || history.partSummary) return undefined;
  return planCompaction(history, team.modelOf(agent).contextWindow, agent.attempts) && 'compacting';
}

/** Starts to tell the agent's features of a milestone that it has reached. False if there is none to wait for. */
export function announceMilestone(team: Team, agent: Agent, equipment: Equipment): boolean {
  const { onMilestone } = equipment;
  const milestone = onMilestone && milestoneOf(team, agent, equipment);
  if (!milestone) return false;
  const key = `${milestone} ${team.historyOf(agent).messages.length} ${team.state.rewinds.length}`;
  if (team.milestones.get(agent.name) === key) return false;
  runAgentJob(
    team,
    agent,
    (signal) => onMilestone(milestone, momentOf(team, agent, signal)),
    () => team.milestones.set(agent.name, key),
  );
  return true;
}
