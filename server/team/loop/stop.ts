import { LEADER, USER } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { childrenOf } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { headline } from '../../../shared/util/text.ts';
import { finishCall, skipUnstartedCalls } from '../calls/outcomes.ts';
import { notify, reply } from '../mail/mail.ts';
import { describeCheck } from '../process/describe-check.ts';
import type { Team } from '../team.ts';
import { interruptStream } from './streams.ts';

/** Aborts the agent's stream, kills its commands and skips the calls that it had lined up. */
export function abortWork(team: Team, agent: Agent): void {
  interruptStream(team, agent);
  skipUnstartedCalls(team, agent, 'Not run: you were stopped.');
  for (const run of team.runs.values()) if (run.agent === agent.name) run.abort.abort();
  team.agentJobs.get(agent.name)?.abort();
}

/** Ends the agent's turn and closes all that it owes or asked. It keeps its context. */
export function stopAgent(team: Team, agent: Agent, reason: string, failed = false, person?: string): void {
  // The leader's members report to the user through it whenever they finish. A member's delegates work only for it.
  if (agent.name !== LEADER)
    for (const child of childrenOf(team.state, agent))
      stopAgent(team, child, `${agent.name}, who assigned the task, has stopped.`);
  abortWork(team, agent);
  for (const call of agent.calls)
    if (call.waitsFor) finishCall(team, agent.name, call, 'interrupted', 'You were stopped while you waited.');

  for (const request of team.state.requests) {
    const { kind, from, to, message: replyTo } = request;
    if (to === agent.name && kind === 'task') {
      const check = describeCheck(team.state, request.task);
      reply(team, request, 'failure', `${reason}\n\n${workSoFar(team, agent)}`, {
        remarks: check ? [check] : undefined,
      });
    } else if (to === agent.name)
      notify(team, from, `${agent.name} will not answer your question. ${reason}`, { replyTo });
    else if (from === agent.name && kind === 'question')
      notify(team, to, `${agent.name} has stopped, and no longer needs an answer.`, { replyTo, urgency: 'quiet' });
  }
  // After a failure, which nobody asked for, the user's words wake the agent instead.
  if (!failed) returnUnreadMail(team, agent, 'stopped');
  team.equipment.delete(agent.name);
  team.record({ type: 'agent.stopped', agent: agent.name, reason, failed, person });
}

export const unreadUserMail = ({ inbox }: Agent): Mail[] => inbox.filter(({ kind }) => kind === 'user');

/** Nothing will wake the agent to read the user's messages, so they go back with the reason. */
function returnUnreadMail(team: Team, agent: Agent, cause: 'stopped' | 'dismissed'): void {
  for (const { message, text } of unreadUserMail(agent)) {
    team.record({ type: 'message.withdrawn', message, agent: agent.name });
    notify(
      team,
      USER,
      `${agent.name} was ${cause} before it read your message: "${headline(text, 200)}". Send it again if it still applies.`,
      { urgency: 'quiet' },
    );
  }
}

export function dismiss(team: Team, agent: Agent): void {
  for (const child of childrenOf(team.state, agent)) dismiss(team, child);
  returnUnreadMail(team, agent, 'dismissed');
  team.record({ type: 'agent.state', agent: agent.name, state: 'dismissed' });
}

/** A member that cannot go on reports to its assigner. The leader has only the user, so the conversation pauses. */
export function fail(team: Team, agent: Agent, reason: string): void {
  if (agent.name === LEADER) team.pause(reason);
  else stopAgent(team, agent, reason, true);
}

function workSoFar(team: Team, agent: Agent): string {
  const said = team.historyOf(agent).recentRounds(3);
  const kept = 'Unless dismissed, it keeps its context and can be assigned the rest.';
  return said ? `Its last steps:\n${said}\n\n${kept}` : kept;
}
