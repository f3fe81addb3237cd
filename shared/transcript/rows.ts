import type { EventOf } from '../protocol/events.ts';
import type { Call, Image, Mail, Outcome, Trait, Usage } from '../protocol/records.ts';

/** Where a row began. `key` stays the same when the transcript is rebuilt from an earlier entry. */
interface Place {
  key: string;
  seq: number;
  at: number;
}

export interface SentMail extends Mail {
  status: 'queued' | 'read' | 'answered' | 'withdrawn';
  edited?: boolean;
  /** A guardrail changed its text. */
  screened?: boolean;
}

export interface MessageRow extends Place {
  type: 'message';
  mail: SentMail;
}

export interface RoundCall extends Call {
  status: 'pending' | 'running' | Outcome;
  traits?: Trait[];
  output?: string;
  images?: Image[];
  job?: EventOf<'tool.finished'>['job'];
  /** `expired`: the call was dropped before anyone decided. */
  approval?: {
    id: string;
    status: 'reviewing' | 'pending' | 'allowed' | 'refused' | 'expired';
    comment?: string;
    person?: string;
  };
}

export interface RoundRow extends Place {
  type: 'round';
  agent: string;
  round: number;
  status: 'streaming' | 'done' | 'interrupted' | 'discarded';
  /** The agent is condensing its history. */
  summary: boolean;
  /** Empty while streaming, and for a discarded round or a summary. */
  text: string;
  reasoning?: string;
  error?: string;
  warning?: string;
  retryAt?: number;
  /** The entry of the urgent message that interrupted it. */
  interruptedBy?: number;
  /** The entry that finished it, and what it used. */
  end?: { seq: number; at: number; usage: Usage };
  calls: RoundCall[];
  /** The messages that repeat this round's text. They have no rows of their own. */
  sent: SentMail[];
}

/** Something that happened to the conversation, or to `agent`. */
export interface NoticeRow extends Place {
  type: 'notice';
  kind: keyof typeof NOTICE_WORDS;
  agent?: string;
  /** Who brought it about. */
  person?: string;
  /** What it is about, such as a task, a role or a workflow. */
  subject?: string;
  /** The reason, the evidence, or the summary of a compaction. */
  detail?: string;
}

export type Row = MessageRow | RoundRow | NoticeRow;

/** The failed attempt after which no other is made. The pause or failure that follows it gives its error. */
export const isLastAttempt = (row: Row): boolean =>
  row.type === 'round' && row.status === 'discarded' && row.error !== undefined && row.retryAt === undefined;

/** `#` stands for the subject. */
const NOTICE_WORDS = {
  paused: 'The team paused',
  resumed: 'The team resumed',
  recovered: 'Muster restarted',
  reloaded: 'Muster reloaded the conversation',
  rewound: 'The conversation was rewound',
  copied: 'The conversation was copied up to here',
  shared: 'The conversation was shared',
  unshared: 'The conversation is no longer shared',
  approved: 'The decision was to approve',
  refused: 'The decision was to reject',
  switched: 'switched to #',
  returned: 'had its result sent back',
  stopped: 'was stopped',
  failed: 'failed',
  dismissed: 'was dismissed',
  compacted: 'condensed its history',
  checked: 'passed the check of #',
  unchecked: 'failed the check of #',
  'check changed': 'changed the check of #',
  'check dropped': 'dropped the check of #',
  passed: 'passed #',
  rejected: 'rejected #',
  undecided: 'gave no verdict on #',
  cleared: 'had a text cleared by its guardrail (#)',
  caught: 'had a text caught by its guardrail (#)',
  'hook blocked': 'was blocked by a # hook',
  'hook asked': 'had a call put to you by a # hook',
  'hook allowed': 'had a call allowed by a # hook',
  'hook changed': 'had a call changed by a # hook',
  'hook informed': 'was given context by a # hook',
  'hook said': 'set off a message from a # hook',
  'hook stopped': 'was told to stop by a # hook',
  'hook failed': 'had a # hook fail',
  planned: 'had its plan approved',
  handoff: 'handed off to #',
  stage: '#',
  reported: 'Report on #',
  'workflow running': 'The workflow # started',
  'workflow done': 'The workflow is done',
  'workflow failed': 'The workflow failed',
  'workflow left': 'You left the workflow',
  'goal active': 'A goal was set',
  'goal met': 'The goal is met',
  'goal blocked': 'The goal is blocked',
  'goal dropped': 'The goal was dropped',
};

/** The journal says "You" of whoever stopped the team or left a workflow. This names them, for anyone else. */
export const withActor = (words: string, actor: string): string =>
  words.replace(/^You(?= (stopped|left) the )/, () => actor);

/** A notice in words, without its detail. */
export const noticeTitle = ({ agent, kind, subject = '' }: NoticeRow): string =>
  `${agent ? `${agent} ` : ''}${NOTICE_WORDS[kind].replace('#', () => subject)}`;
