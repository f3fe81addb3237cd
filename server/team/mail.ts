import { findTask } from '../../shared/apply-process.ts';
import { SYSTEM } from '../../shared/names.ts';
import type { Mail } from '../../shared/records.ts';
import { owedBy } from '../../shared/team-queries.ts';
import type { Agent } from '../../shared/team-state.ts';
import type { Team } from './team.ts';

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

/** Whether mail starts a turn for an agent that is between turns. */
export function isWokenByMail(team: Team, agent: Agent): boolean {
  const waking = dueMail(team, agent).filter((mail) => mail.urgency !== 'quiet');
  const [first] = waking;
  if (!first) return false;
  const moreResultsToCome = team.state.requests.some(
    (request) => request.from === agent.name && request.kind === 'task',
  );
  const gathering = moreResultsToCome && waking.every((mail) => mail.kind === 'result');
  return !gathering || team.isDue(first.at + GATHER_MS);
}

export function deliverMail(team: Team, agent: Agent): void {
  const turnHasEnded = !agent.inTurn;
  for (const mail of dueMail(team, agent))
    if (mail.urgency !== 'after' || turnHasEnded)
      team.record({ type: 'message.delivered', message: mail.message, agent: agent.name });
}

/** A member takes one task at a time, so that a result is never taken for another's, and none before those it comes after. */
function dueMail({ state }: Team, { name, inbox }: Agent): Agent['inbox'] {
  if (!inbox.some(({ kind }) => kind === 'task')) return [...inbox];
  const tasks = owedBy(state, name, 'task');
  const isReady = ({ after }: Mail): boolean => !after || after.every((id) => findTask(state, id)?.state === 'done');
  const next = tasks.find(({ read }) => read) ?? tasks.find(isReady);
  const later = new Set(tasks.filter((task) => task !== next).map(({ message }) => message));
  return inbox.filter(({ message }) => !later.has(message));
}
