import { LEADER, USER } from '../../../shared/protocol/names.ts';
import type { AgentStatus, Status } from '../../../shared/protocol/records.ts';
import { approvalsForUser, owedBy } from '../../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../../shared/state/team-state.ts';
import { interruptCalls, startCalls } from '../calls/calls.ts';
import { checkOffer, interruptOffer } from '../decisions/results.ts';
import { screenMail } from '../decisions/screen-mail.ts';
import { fillCommand } from '../mail/fill-command.ts';
import { handOverFiles } from '../mail/hand-over.ts';
import { deliverMail, hasUrgentMail, isWokenByMail, wakingMail } from '../mail/mail.ts';
import { endWaits } from '../mail/waits.ts';
import type { Equipment } from '../ports.ts';
import { prodIdleTeam, stepProcess } from '../process/process.ts';
import type { Team } from '../team.ts';
import { equipmentOf } from './equipment.ts';
import { keepCaches } from './keep-cache.ts';
import { enforceTimeout, hasChosenModel, mayCallModel } from './limits.ts';
import { announceMilestone } from './milestones.ts';
import { startRound } from './round.ts';
import { fail } from './stop.ts';
import { interruptStream } from './streams.ts';
import { awaitsSomething } from './turn.ts';

/** Steps every agent until none can move, then says where the conversation stands. */
export function advance(team: Team): void {
  const { state } = team;
  let seq: number;
  do {
    seq = state.seq;
    stepProcess(team);
    for (const agent of state.agents) if (agent.state !== 'dismissed') step(team, agent);
    keepCaches(team);
    if (seq === state.seq && statusOf(state).state === 'idle') prodIdleTeam(team);
  } while (seq !== state.seq);
  if (state.paused) return;
  const status = statusOf(state);
  if (status.state !== state.state) team.record({ type: 'conversation.state', ...status });
}

/** The agent loop, the same for leader and members: one move, chosen from the journal's state alone. */
function step(team: Team, agent: Agent): void {
  endWaits(team, agent);
  const isInterrupted = hasUrgentMail(agent);
  if (isInterrupted) {
    interruptStream(team, agent);
    interruptCalls(team, agent);
    interruptOffer(team, agent);
  }
  enforceTimeout(team, agent);

  const status = nextStatus(team, agent);
  if (status !== agent.state) team.record({ type: 'agent.state', agent: agent.name, state: status });
  if (status !== 'working' || isBusy(agent) || team.agentJobs.has(agent.name)) return;

  if (!hasChosenModel(team, agent)) return;
  const equipment = equipmentOf(team, agent);
  if (!equipment) return;
  if (equipment.fault !== undefined) failTurn(team, agent, equipment, equipment.fault);
  else if (agent.calls.length > 0) startCalls(team, agent, equipment);
  // A reviewer that has given its verdict is about to be dismissed.
  else if (agent.verdict) return;
  else if (agent.offer) checkOffer(team, agent, agent.offer, equipment);
  else {
    if (announceMilestone(team, agent, equipment)) return;
    const isListening = isInterrupted || !equipment.driver?.isDeaf?.();
    if (isListening && prepareMail(team, agent, equipment)) return;
    if (isListening) deliverMail(team, agent);
    // The mail may be what fills its window.
    if (announceMilestone(team, agent, equipment)) return;
    if (mayCallModel(team, agent)) startRound(team, agent, equipment);
  }
}

/** Starts on mail that is not ready to be read. The gates come first, so that a blocked command runs nothing. */
const prepareMail = (team: Team, agent: Agent, equipment: Equipment): boolean =>
  screenMail(team, agent, equipment) || fillCommand(team, agent, equipment) || handOverFiles(team, agent, equipment);

function failTurn(team: Team, agent: Agent, equipment: Equipment, fault: string): void {
  // Unread, the mail that started this turn would only start it again.
  if (agent.calls.length === 0 && !agent.offer) {
    if (prepareMail(team, agent, equipment)) return;
    deliverMail(team, agent);
  }
  team.equipment.delete(agent.name);
  fail(team, agent, fault);
}

const isBusy = (agent: Agent): boolean =>
  agent.round !== undefined || agent.calls.some((call) => call.startedAt !== undefined && !call.waitsFor);

function nextStatus(team: Team, agent: Agent): AgentStatus {
  const { state } = team;
  if (isBusy(agent)) return 'working';
  if (agent.calls.some(({ call, waitsFor }) => waitsFor || state.approvals.some((approval) => approval.call === call)))
    return 'waiting';
  if (agent.inTurn || agent.offer || isWokenByMail(team, agent) || isWokenByProgress(team, agent))
    return state.paused || !hasPlace(team, agent) ? 'queued' : 'working';
  if (agent.failure) return 'failed';
  const hasTaskToCome = wakingMail(agent).tasks.some(({ after }) => after);
  return hasTaskToCome || awaitsSomething(state, agent) ? 'waiting' : 'idle';
}

const isWokenByProgress = ({ state, projections }: Team, agent: Agent): boolean =>
  agent.name === LEADER && state.supervision === 'every-round' && projections.contexts.progress.callsForReview;

function hasPlace({ state, world }: Team, agent: Agent): boolean {
  if (agent.name === LEADER || agent.reviews || agent.state === 'working') return true;
  const working = state.agents.filter((other) => other.state === 'working' && other.name !== LEADER && !other.reviews);
  return working.length < world.limits().workingMembers;
}

function statusOf(state: TeamState): { state: Status; reason?: string } {
  const { agents } = state;
  const [approval] = approvalsForUser(state);
  if (approval) return { state: 'needs_user', reason: `${approval.agent} needs approval for ${approval.tool}.` };
  const [question] = owedBy(state, USER, 'question');
  if (question) return { state: 'needs_user', reason: `${question.from} has a question.` };
  return { state: agents.every((agent) => agent.state === 'idle' || agent.state === 'failed') ? 'idle' : 'working' };
}
