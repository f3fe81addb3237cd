import { USER } from '../../shared/names.ts';
import { findAgent, owedTo, waitsOn } from '../../shared/team-queries.ts';
import type { Agent, OpenCall, Request, TeamState } from '../../shared/team-state.ts';
import { wakingMail } from './mail.ts';
import { finishCall } from './outcomes.ts';
import { isScreened } from './scope.ts';
import type { Team } from './team.ts';

/** Gives each of the agent's blocked calls its reply, or frees it if blocking any longer could deadlock or ignore the user. */
export function endWaits(team: Team, agent: Agent): void {
  for (const call of agent.calls) if (call.waitsFor) endWait(team, agent, call);
}

function endWait(team: Team, agent: Agent, call: OpenCall): void {
  const reply = agent.inbox.find((mail) => mail.replyTo === call.waitsFor);
  // Input gates come between steps, so mail that they have to see cannot be a call's result.
  if (reply && isScreened(team, agent.name)) {
    finishCall(team, agent.name, call, 'ok', 'The reply follows as mail.');
    return;
  }
  if (reply) {
    team.record({ type: 'message.delivered', message: reply.message, agent: agent.name, call: call.call });
    finishCall(team, agent.name, call, reply.kind === 'answer' || reply.kind === 'result' ? 'ok' : 'error', '');
    return;
  }

  const request = owedTo(team.state, agent.name).find((open) => open.message === call.waitsFor);
  if (!request || team.state.paused) return;
  const awaited = request.task ? `The result of ${request.task} from ${request.to}` : `The answer from ${request.to}`;
  const release = (why: string): void =>
    finishCall(team, agent.name, call, 'interrupted', `${why} ${awaited} will arrive later as mail.`);

  const pressing = wakingMail(agent).others.find(
    (mail) => mail.urgency === 'now' || (mail.kind === 'question' && mail.urgency === 'wake'),
  );
  const { askSeconds } = team.world.limits();
  const timed = request.kind === 'question' && request.to !== USER;
  if (pressing) release(`The wait ended early, because mail from ${pressing.from} needs you now.`);
  else if (request.kind === 'task' && dependsOn(team.state, request.to, agent.name))
    release(`The wait ended early, because ${request.to} cannot finish until you answer the open question.`);
  else if (timed && team.isDue((call.startedAt ?? 0) + askSeconds * 1000))
    release(`No answer came in ${askSeconds} seconds.`);
}

/**
 * Whether `task` was assigned with `wait` in one reply with another that is still open. Its assigner wants those results
 * together, so if a question has ended the wait, only the last of them wakes it.
 */
export function isAwaitedWithOthers(state: TeamState, task: Request): boolean {
  // A call's id is its round and its place there, as in C12-3.
  const roundOf = ({ call }: Request) => call?.split('-')[0];
  const round = roundOf(task);
  const isBeside = (other: Request) => other !== task && other.kind === 'task' && roundOf(other) === round;
  return round !== undefined && owedTo(state, task.from).some(isBeside);
}

/** Whether `from` awaits `target`, directly or through others. */
function dependsOn(state: TeamState, from: string, target: string): boolean {
  const reached = new Set([from]);
  for (const name of reached) {
    const agent = findAgent(state, name);
    for (const awaited of agent ? waitsOn(state, agent) : []) reached.add(awaited);
  }
  return reached.has(target);
}
