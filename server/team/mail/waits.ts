import { USER } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { findAgent, owedBy, owedTo, waitsOn } from '../../../shared/state/team-queries.ts';
import type { Agent, OpenCall, Request, TeamState } from '../../../shared/state/team-state.ts';
import { finishCall } from '../calls/outcomes.ts';
import { isScreened } from '../calls/scope.ts';
import type { Team } from '../team.ts';
import { isWokenByMail, wakingMail } from './mail.ts';

/**
 * Gives each of the agent's blocked calls its reply, or frees it if blocking any longer could deadlock, ignore the user
 * or hide a failure.
 */
export function endWaits(team: Team, agent: Agent): void {
  const blocked = agent.calls.filter(({ waitsFor }) => waitsFor);
  if (blocked.length === 0) return;
  // Of tasks that it does not wait for, only a fault counts: it may have stopped their member itself, in this round.
  const failure = wakingMail(agent).others.find(
    ({ kind, from, replyTo }) =>
      kind === 'failure' &&
      (blocked.some(({ waitsFor }) => waitsFor === replyTo) || findAgent(team.state, from)?.failure),
  );
  for (const call of blocked)
    if (call.tool === 'answer') endWaitForMail(team, agent, call);
    else endWait(team, agent, call, failure);
}

/** An answer with `wait` awaits no reply. It lasts as the end of a turn would, but without the round that ends one. */
function endWaitForMail(team: Team, agent: Agent, call: OpenCall): void {
  const owesAnswer = owedBy(team.state, agent.name, 'question').length > 0;
  // The reply's other calls must neither start late nor have their results held back.
  const isAlone = agent.calls.length === 1;
  if (!isAlone || owesAnswer || isWokenByMail(team, agent) || owedTo(team.state, agent.name).length === 0)
    finishCall(team, agent.name, call, 'ok', 'Answered.');
}

function endWait(team: Team, agent: Agent, call: OpenCall, failure?: Mail): void {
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
  if (!request) return;
  const awaited = request.task ? `The result of ${request.task} from ${request.to}` : `The answer from ${request.to}`;
  const release = (why: string): void =>
    finishCall(team, agent.name, call, 'interrupted', `${why} ${awaited} will arrive later as mail.`);
  if (failure && request.kind === 'task') {
    release(`The wait ended early, because ${failure.from} did not finish ${failure.task}.`);
    return;
  }
  if (team.state.paused) return;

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
 * together, so if the wait has ended early, only the last of them wakes it.
 */
export function isAwaitedWithOthers(state: TeamState, task: Request): boolean {
  const isBeside = (other: Request) => other !== task && other.awaitedIn === task.awaitedIn;
  return task.awaitedIn !== undefined && owedTo(state, task.from).some(isBeside);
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
