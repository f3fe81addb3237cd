import type { EventOf } from '../../shared/events.ts';
import type { Mail } from '../../shared/records.ts';
import type { Agent, TeamState } from '../../shared/team-state.ts';
import { clip } from '../../shared/text.ts';
import { envelope, fromSystem } from './envelope.ts';
import type { History } from './history.ts';
import { describeTeam } from './roster.ts';

/** What stands in for a compacted history. A summary may omit anything, so what must survive is restated from state. */
export function recap(
  state: TeamState,
  agent: Agent,
  history: History,
  { summary, kept, quoteLimit }: EventOf<'context.compacted'>,
): string {
  const isLost = (mail: Mail): boolean => !history.keeps(mail, kept);
  const owed = state.requests.filter((request) => request.to === agent.name && request.read && isLost(request));
  const jobs = agent.jobs.map((job) => `- ${job.call}: ${clip(job.arguments, 200)}`);
  const facts = [
    `The team now:\n${describeTeam(state)}`,
    jobs.length > 0 && `Your commands that still run:\n${jobs.join('\n')}`,
    'Next, repeated: any task or question that you still owe a reply, and the latest messages from the user.',
  ];

  // The newest have first claim on the room, and each keeps at least its start.
  let room = quoteLimit;
  const repeat = (mail: Mail): string => {
    const text = clip(mail.text, Math.max(Math.min(room, quoteLimit / 2), 200));
    room -= text.length;
    return envelope({ ...mail, text });
  };
  const requests = owed.map(repeat);
  const userMail = history.userMail.filter(isLost).reverse().map(repeat).reverse();
  return [
    fromSystem('summary', `Your earlier work was condensed to save room. Your own notes on it:\n${summary}`),
    fromSystem('notice', facts.filter(Boolean).join('\n\n')),
    ...requests,
    ...userMail,
  ].join('\n');
}
