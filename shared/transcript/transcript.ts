import type { Entry, EventOf } from '../protocol/events.ts';
import { SYSTEM } from '../protocol/names.ts';
import type { Workflow } from '../protocol/workflow.ts';
import { wordsOf } from '../state/call-subject.ts';
import { liveSpans } from '../state/rewinds.ts';
import { clip } from '../util/text.ts';
import { hasReported, urgentMessageDuring } from './causes.ts';
import { processNotice } from './process.ts';
import type { NoticeRow, RoundCall, RoundRow, Row, SentMail } from './rows.ts';

/** A conversation as people read it. A row that changes is replaced, so a view can compare rows by identity. */
export interface Transcript {
  /** Every entry, because undoing a rewind brings back those that it took away. */
  entries: Entry[];
  rows: Row[];
  /** The index of the row that holds each round, message, call and approval. */
  places: Map<string, number>;
  /** The index of the row that each entry made or changed. */
  rowOfSeq: Map<number, number>;
  /** The workflow that started last, which has the names of its nodes. */
  workflow?: Workflow;
}

export function transcriptOf(entries: Entry[]): Transcript {
  const transcript: Transcript = { entries: [...entries], rows: [], places: new Map(), rowOfSeq: new Map() };
  for (const entry of liveEntries(entries)) place(transcript, entry);
  return transcript;
}

/** Those of a journal's latest entries that no rewind has undone. */
export function liveEntries(entries: Entry[]): Entry[] {
  const rewinds = entries.flatMap(({ seq, event }) =>
    event.type === 'conversation.rewound' ? { seq, to: event.to } : [],
  );
  const missing = (entries[0]?.seq ?? 1) - 1;
  return liveSpans(rewinds, missing + entries.length).flatMap((span) =>
    entries.slice(...span.map((seq) => Math.max(seq - missing, 0))),
  );
}

/** Moves `transcript` past one entry, in place. News of a call or message from before its start is left out. */
export function extendTranscript(transcript: Transcript, entry: Entry): void {
  transcript.entries.push(entry);
  if (entry.event.type === 'conversation.rewound')
    Object.assign(transcript, { workflow: undefined }, transcriptOf(transcript.entries));
  else place(transcript, entry);
}

function place(transcript: Transcript, entry: Entry): void {
  const { rows, places, rowOfSeq } = transcript;
  const { event } = entry;
  if (event.type === 'message.queued' && event.replyTo && (event.kind === 'answer' || event.kind === 'result')) {
    const asked = places.get(`message ${event.replyTo}`) ?? -1;
    const answered = changeMail(rows[asked], event.replyTo, { status: 'answered' });
    if (answered) rows[asked] = answered;
  }
  if (event.type === 'workflow.started') transcript.workflow = event.workflow;
  // What a gate asks belongs to no call, so its decision needs a row of its own.
  if (event.type === 'approval.requested' && event.tool === 'review') places.set(`gate ${event.approval}`, -1);
  if (event.type === 'review.finished' && event.subject) {
    // Unless a decision follows, the approval that it judged is now the user's.
    const { subject: id } = event;
    const asked = places.get(`approval ${id}`) ?? -1;
    const isHeld = ({ approval }: RoundCall) => approval?.id === id && approval.status === 'reviewing';
    const handed = changeCall(rows[asked], isHeld, { approval: { id, status: 'pending' } });
    if (handed) rows[asked] = handed;
  }
  const row = rowAfter(transcript, entry);
  if (!row) return;
  const index = places.get(row.key) ?? rows.length;
  rows[index] = row;
  rowOfSeq.set(entry.seq, index);
  for (const key of [row.key, ...keysOpenedBy(entry)]) places.set(key, index);
}

function keysOpenedBy({ event }: Entry): string[] {
  if (event.type === 'message.queued') return [`message ${event.message}`];
  if (event.type === 'approval.requested') return [`approval ${event.approval}`];
  if (event.type === 'review.finished' && event.reviewer) return [`verdict ${event.reviewer}`];
  return event.type === 'round.finished' ? event.calls.map(({ call }) => `call ${call}`) : [];
}

/** The row that an entry makes, or the new form of the one that it changes. */
function rowAfter({ rows, places, workflow }: Transcript, { seq, at, event }: Entry): Row | undefined {
  const find = (key: string) => rows[places.get(key) ?? -1];
  const withCall = (id: string | undefined, change: Partial<RoundCall>) =>
    changeCall(find(`call ${id}`), ({ call }) => call === id, change);
  const notice = (kind: NoticeRow['kind'], agent?: string, detail?: string): NoticeRow => {
    const person = 'person' in event ? event.person : undefined;
    return { type: 'notice', key: `notice ${seq}`, seq, at, kind, agent, detail, person };
  };
  const newRound = (agent: string, round: number, summary = false): RoundRow => {
    const place = { key: `round ${round}`, seq, at };
    return { type: 'round', ...place, agent, round, summary, status: 'streaming', text: '', calls: [], sent: [] };
  };
  // A verdict says all that there is to say of its reviewer's result, stop and dismissal.
  const hasJudged = (agent: string) => places.has(`verdict ${agent}`);

  switch (event.type) {
    case 'round.started':
      return newRound(event.agent, event.round, event.summary);
    case 'round.finished': {
      const started = find(`round ${event.round}`);
      const row = started?.type === 'round' ? started : newRound(event.agent, event.round);
      const interruptedBy = event.interrupted ? urgentMessageDuring(row, rows)?.seq : undefined;
      return { ...finishRound(row, event, { seq, at }), interruptedBy };
    }
    case 'message.queued': {
      if (event.to === SYSTEM && hasJudged(event.from)) return undefined;
      const { type, ...fields } = event;
      const mail: SentMail = { ...fields, status: 'queued' };
      const round = find(`round ${mail.round}`);
      if (round?.type === 'round') return { ...round, sent: [...round.sent, mail] };
      return { type: 'message', key: `message ${mail.message}`, seq, at, mail };
    }
    case 'message.delivered':
      return changeMail(find(`message ${event.message}`), event.message, { status: 'read' });
    case 'message.withdrawn':
      return changeMail(find(`message ${event.message}`), event.message, { status: 'withdrawn' });
    case 'message.edited':
      return changeMail(find(`message ${event.message}`), event.message, { text: event.text, edited: true });
    case 'message.screened':
      if (event.text === undefined) return undefined;
      return changeMail(find(`message ${event.message}`), event.message, { text: event.text, screened: true });
    case 'message.filled':
      return changeMail(find(`message ${event.message}`), event.message, { filled: event.text });
    case 'tool.started':
      return withCall(event.call, { status: 'running', traits: event.traits });
    case 'tool.finished':
      return withCall(event.call, {
        status: event.outcome,
        output: event.output,
        images: event.images,
        job: event.job,
      });
    case 'approval.requested':
      return withCall(event.call, { approval: { id: event.approval, status: event.review ? 'reviewing' : 'pending' } });
    case 'approval.decided': {
      const { approval: id, allow, by, comment, person } = event;
      if (by === 'user' && places.has(`gate ${id}`)) return notice(allow ? 'approved' : 'refused', undefined, comment);
      const status = by === 'system' ? 'expired' : allow ? 'allowed' : 'refused';
      return changeCall(find(`approval ${id}`), (call) => call.approval?.id === id, {
        approval: { id, status, comment, person },
      });
    }
    case 'conversation.state':
      return event.state === 'paused' ? notice('paused', undefined, event.reason) : undefined;
    case 'conversation.resumed':
      return notice('resumed');
    case 'conversation.recovered':
      return notice(event.reloaded ? 'reloaded' : 'recovered');
    case 'conversation.rewound':
      return notice(
        'rewound',
        undefined,
        event.files.length > 0 ? `Put back as they were: ${clip(event.files.join(', '), 300)}.` : undefined,
      );
    case 'conversation.shared':
      return notice(event.shared ? 'shared' : 'unshared');
    case 'conversation.copied':
      return notice('copied');
    case 'agent.switched':
      return { ...notice('switched', event.agent), subject: [event.model, event.thinking].filter(Boolean).join(', ') };
    case 'result.returned':
      return notice('returned', event.agent, event.reason);
    case 'hook.acted': {
      const detail = `${event.text}\n\nHook: ${event.hook}`.trim();
      return { ...notice(`hook ${event.effect}`, event.agent, detail), subject: event.event };
    }
    case 'agent.stopped':
      if (hasJudged(event.agent)) return undefined;
      // The notice's title says that it was stopped.
      if (!event.failed) return notice('stopped', event.agent, event.reason.replace(/^Stopped by /, 'By '));
      return notice('failed', event.agent, hasReported(rows, event) ? undefined : event.reason);
    case 'agent.state':
      return event.state === 'dismissed' && !hasJudged(event.agent) ? notice('dismissed', event.agent) : undefined;
    case 'context.compacted':
      return notice('compacted', event.agent, event.summary);
    default: {
      const told = processNotice(event, workflow);
      return told && { ...notice(told.kind), ...told };
    }
  }
}

function finishRound(started: RoundRow, event: EventOf<'round.finished'>, when: { seq: number; at: number }): RoundRow {
  const { reasoning, error, warning, retryAt, usage } = event;
  const row = { ...started, end: { ...when, usage } };
  if (event.discarded) return { ...row, status: 'discarded', error, retryAt };
  const status = event.interrupted ? 'interrupted' : 'done';
  if (row.summary) return { ...row, status };
  const calls = event.calls.map((call): RoundCall => ({ ...call, status: 'pending' }));
  return { ...row, status, text: wordsOf(event), reasoning, error, warning, calls };
}

function changeMail(row: Row | undefined, message: string, change: Partial<SentMail>): Row | undefined {
  const update = (mail: SentMail) =>
    mail.message === message && mail.status !== 'answered' ? { ...mail, ...change } : mail;
  if (row?.type === 'round') return { ...row, sent: row.sent.map(update) };
  return row?.type === 'message' ? { ...row, mail: update(row.mail) } : undefined;
}

function changeCall(
  row: Row | undefined,
  matches: (call: RoundCall) => boolean,
  change: Partial<RoundCall>,
): Row | undefined {
  if (row?.type !== 'round') return undefined;
  return { ...row, calls: row.calls.map((call) => (matches(call) ? { ...call, ...change } : call)) };
}
