// Looks back over the latest rows for what led to an event.
import type { EventOf } from '../protocol/events.ts';
import type { MessageRow, RoundRow, Row } from './rows.ts';

/** The messages that follow the last row that `starts` accepts. */
const messagesSince = (rows: Row[], starts: (row: Row) => boolean): MessageRow[] =>
  rows.slice(rows.findLastIndex(starts) + 1).filter((row) => row.type === 'message');

/** The message that interrupted a round. Of one that was sent to all, the first copy. */
export function urgentMessageDuring(round: RoundRow, rows: Row[]): MessageRow | undefined {
  const messages = messagesSince(rows, ({ seq }) => seq <= round.seq);
  const urgent = messages.find(({ mail }) => mail.to === round.agent && mail.urgency === 'now');
  const send = urgent?.mail.send?.id;
  return send ? messages.find(({ mail }) => mail.send?.id === send) : urgent;
}

/** Whether an agent that has failed has just told its assigner why. */
export const hasReported = (rows: Row[], { agent }: EventOf<'agent.stopped'>): boolean =>
  messagesSince(rows, ({ type }) => type !== 'message').some(
    ({ mail }) => mail.from === agent && mail.kind === 'failure',
  );
