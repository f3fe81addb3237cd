import { SYSTEM } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { findTask } from '../../../shared/state/apply-process.ts';
import { owedBy, owedTo } from '../../../shared/state/team-queries.ts';
import type { Agent, Request, TeamState } from '../../../shared/state/team-state.ts';
import { oncePer } from '../../../shared/util/once.ts';
import type { Team } from '../team.ts';

/** While others still work, results gather this long before they wake their assigner. */
const GATHER_MS = 750;

/** Returns the message's id. */
export function post(team: Team, mail: Omit<Mail, 'message'>): string {
  const message = `M${team.state.counts.messages + 1}`;
  team.record({ type: 'message.queued', message, ...mail });
  return message;
}

export function notify(team: Team, to: string, text: string, more: Partial<Mail> = {}): void {
  post(team, { from: SYSTEM, to, kind: 'notice', text, urgency: 'wake', ...more });
}

/** Closes a task or question with a reply from the one who was asked. */
export function reply(
  team: Team,
  request: Mail,
  kind: 'answer' | 'result' | 'failure',
  text: string,
  more: Partial<Mail> = {},
): string {
  const { message, from, to, task, usage } = request;
  return post(team, { from: to, to: from, kind, text, urgency: 'wake', task, usage, replyTo: message, ...more });
}

const wakingMailIn = oncePer((inbox: Agent['inbox']) => {
  const waking = inbox.filter(({ urgency }) => urgency !== 'quiet');
  return { tasks: waking.filter(({ kind }) => kind === 'task'), others: waking.filter(({ kind }) => kind !== 'task') };
});

/** The agent's unread mail that calls for action. */
export const wakingMail = ({ inbox }: Agent): Record<'tasks' | 'others', Agent['inbox']> => wakingMailIn(inbox);

export const hasUrgentMail = (agent: Agent): boolean =>
  wakingMail(agent).others.some(({ urgency }) => urgency === 'now');

/** Whether mail starts a turn for an agent that is between turns. */
export function isWokenByMail(team: Team, agent: Agent): boolean {
  const { tasks, others } = wakingMail(agent);
  const next = tasks.length > 0 && nextTask(team.state, agent);
  if (next && tasks.some(({ message }) => message === next.message)) return true;
  const [first] = others;
  if (!first) return false;
  const moreResultsToCome = owedTo(team.state, agent.name).some(({ kind }) => kind === 'task');
  const gathering = moreResultsToCome && others.every((mail) => mail.kind === 'result');
  return !gathering || team.isDue(first.at + GATHER_MS);
}

export function deliverMail(team: Team, agent: Agent): void {
  const turnHasEnded = !agent.inTurn;
  const next = nextTask(team.state, agent)?.message;
  // Of the open tasks, only the next is delivered. A task that closed before it was read is delivered as history.
  const open = new Set(owedBy(team.state, agent.name, 'task').map(({ message }) => message));
  for (const { message, urgency } of agent.inbox)
    if ((message === next || !open.has(message)) && (urgency !== 'after' || turnHasEnded))
      team.record({ type: 'message.delivered', message, agent: agent.name });
}

// This can be cached by the list, because a task becomes ready only when another closes, and that replaces the list.
const nextAmong = oncePer((tasks: readonly Request[], state: TeamState) => {
  const isReady = ({ after }: Mail): boolean => !after || after.every((id) => findTask(state, id)?.state === 'done');
  return { next: tasks.find(({ read }) => read) ?? tasks.find(isReady) };
});

/** A member takes one task at a time, so that a result is never taken for another's, and none before those it comes after. */
export const nextTask = (state: TeamState, { name }: Agent): Request | undefined =>
  nextAmong(owedBy(state, name, 'task'), state).next;
