import type { EventOf } from '../../../shared/protocol/events.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { subjectOf } from '../../../shared/state/call-subject.ts';
import type { Agent, TeamState } from '../../../shared/state/team-state.ts';
import { clip } from '../../../shared/util/text.ts';
import { describeTeam } from '../loop/roster.ts';
import { envelope, fromSystem } from '../mail/envelope.ts';
import { type History, latestWithin } from './history.ts';

/** What stands in for a compacted history. A summary may omit anything, so what must survive is restated from state. */
export function recap(
  state: TeamState,
  agent: Agent,
  history: History,
  { summary, kept, quoteLimit }: EventOf<'context.compacted'>,
): string {
  const isLost = (mail: Mail): boolean => !history.keeps(mail, kept);
  const owed = state.requests.filter((request) => request.to === agent.name && request.read && isLost(request));
  const jobs = agent.jobs.map((job) => `- ${job.call}: ${clip(subjectOf(job), 200)}`);
  const facts = [
    `The team now:\n${describeTeam(state)}`,
    jobs.length > 0 && `Your commands that still run:\n${jobs.join('\n')}`,
    'Next, repeated: any task or question that you still owe a reply, and the latest messages from the user.',
  ];

  // What it owes has first claim on half of the room, and each keeps at least its start. The summariser saw the rest.
  let room = quoteLimit;
  const repeat = (mail: Mail, limit: number): string => {
    const text = clip(mail.filled ?? mail.text, Math.max(limit, 200));
    room -= text.length;
    return envelope({ ...mail, text, filled: undefined });
  };
  const requests = owed.map((request) => repeat(request, room / 2));
  const userMail = latestWithin(history.userMail.filter(isLost), room).map((mail) => repeat(mail, room));
  return [
    fromSystem('summary', `Your earlier work was condensed to save room. Your own notes on it:\n${summary}`),
    fromSystem('notice', facts.filter(Boolean).join('\n\n')),
    ...requests,
    ...userMail,
  ].join('\n');
}
