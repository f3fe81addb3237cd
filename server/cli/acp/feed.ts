// A conversation's transcript, told to an editor as the updates of a session.
import type { PlanEntry, SessionUpdate } from '@agentclientprotocol/sdk';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import { LEADER, USER } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { applyEvent, emptyState } from '../../../shared/state/apply-event.ts';
import type { Task } from '../../../shared/state/process-state.ts';
import { findAgent } from '../../../shared/state/team-queries.ts';
import { noticeTitle, type RoundRow, type Row } from '../../../shared/transcript/rows.ts';
import { extendTranscript, transcriptOf } from '../../../shared/transcript/transcript.ts';
import { toolCallOf, verbatim } from './tool-calls.ts';

const CHUNKS = { text: 'agent_message_chunk', reasoning: 'agent_thought_chunk' } as const;

/** A plan has no state for a task that went wrong, so its words say that. */
function planEntryOf({ owner, title, state }: Task): PlanEntry {
  const wentWrong = state === 'failed' || state === 'blocked';
  return {
    content: `${owner}: ${title}${wentWrong ? ` (${state})` : ''}`,
    priority: 'medium',
    status: state === 'done' ? 'completed' : state === 'working' ? 'in_progress' : 'pending',
  };
}

/** Frames may come twice, from two subscriptions. The editor is told everything once. */
export class Feed {
  readonly state = emptyState();
  /** The user's next message is the editor's own prompt, which it shows already. */
  awaitsPrompt = false;
  private readonly transcript = transcriptOf([]);
  /** What the editor has: the messages and notices, how much of each streamed text, and each call's status. */
  private readonly shown = new Set<string>();
  private readonly lengths = new Map<string, number>();
  private readonly statuses = new Map<string, string>();
  /** The latest update of each kind that replaces the one before, as JSON. */
  private readonly latest = new Map<string, string>();
  private previous?: SessionUpdate;

  constructor(
    private readonly cwd: string,
    private readonly notify: (update: SessionUpdate) => void,
  ) {}

  take(frames: FeedFrame[]): void {
    const { state, transcript } = this;
    const seqs: number[] = [];
    for (const frame of frames) {
      if (frame.type === 'snapshot' && frame.state.seq > state.seq) Object.assign(state, structuredClone(frame.state));
      if (frame.type !== 'event' || frame.seq <= state.seq) continue;
      applyEvent(state, structuredClone(frame));
      extendTranscript(transcript, frame);
      seqs.push(frame.seq);
    }
    for (const index of new Set(seqs.map((seq) => transcript.rowOfSeq.get(seq)))) {
      const row = transcript.rows[index ?? -1];
      if (row) this.showRow(row);
    }
    if (seqs.length > 0) this.showState();
    for (const frame of frames) {
      if (frame.type !== 'delta' || frame.channel === 'tool') continue;
      const round = findAgent(state, LEADER)?.round;
      if (round?.number === frame.round && !round.summary)
        this.stream(frame.round, frame.channel, frame.offset, frame.text);
    }
  }

  say(text: string, messageId = crypto.randomUUID() as string): void {
    this.sendChunk('agent_message_chunk', messageId, text);
  }

  private showRow(row: Row): void {
    if (row.type === 'round') this.showRound(row);
    else if (row.type === 'message') this.showMail(row.mail);
    // A pause is told by the way that the turn ends.
    else if (row.kind !== 'paused' && row.kind !== 'resumed') this.showNotice(row.key, noticeTitle(row), row.detail);
  }

  private showRound(row: RoundRow): void {
    const { key, agent, round, error, warning } = row;
    if (agent === LEADER) {
      this.stream(round, 'reasoning', 0, row.reasoning ?? '');
      this.stream(round, 'text', 0, row.text);
    } else for (const mail of row.sent) this.showMail(mail);
    if (row.retryAt) this.showNotice(key, `${agent} will try its model again`, error);
    if (warning) this.showNotice(key, `A warning about ${agent}’s reply`, warning);
    for (const call of row.calls) {
      const before = this.statuses.get(call.call);
      if (before === call.status) continue;
      this.statuses.set(call.call, call.status);
      const fields = toolCallOf(agent, call, this.cwd);
      this.send(before ? { sessionUpdate: 'tool_call_update', ...fields } : { sessionUpdate: 'tool_call', ...fields });
    }
  }

  /** Other mail between agents is seen as the call that sent it. */
  private showMail({ message, from, to, kind, text, choices = [], attachments = [] }: Mail): void {
    if (to !== USER && (kind === 'result' || kind === 'failure')) this.showNotice(message, `${from}: ${kind}`, text);
    else if (to === USER && this.isNew(message)) {
      const options = choices.map(({ value, label }) => `\n- \`${value}\`: ${label}`).join('');
      this.say(`${from === LEADER ? '' : `**${from}:** `}${text}${options}`, message);
    } else if (from === USER && this.isNew(message)) {
      if (!this.awaitsPrompt) this.sendChunk('user_message_chunk', message, [text, ...attachments].join('\n'));
      this.awaitsPrompt = false;
      this.previous = undefined;
    }
  }

  /** As a finished call, since every editor shows those, and apart from the leader's words. */
  private showNotice(toolCallId: string, title: string, detail?: string): void {
    const content = detail ? [verbatim(detail)] : [];
    if (this.isNew(toolCallId))
      this.send({ sessionUpdate: 'tool_call', toolCallId, title, kind: 'other', status: 'completed', content });
  }

  private showState(): void {
    const { tasks, title, permissions, usage } = this.state;
    const context = findAgent(this.state, LEADER)?.context;
    if (tasks.length > 0 || this.latest.has('plan'))
      this.replace({ sessionUpdate: 'plan', entries: tasks.map(planEntryOf) });
    // Until the first message, the editor may not know the session yet.
    if (!title) return;
    this.replace({ sessionUpdate: 'session_info_update', title });
    this.replace({ sessionUpdate: 'current_mode_update', currentModeId: permissions });
    const cost = usage.usd === undefined || usage.unpriced ? undefined : { amount: usage.usd, currency: 'USD' };
    if (context) this.replace({ sessionUpdate: 'usage_update', used: context.tokens, size: context.window, cost });
  }

  /** Sends the part of `text`, which begins at `offset` of the leader's reply, that the editor lacks. */
  private stream(round: number, channel: keyof typeof CHUNKS, offset: number, text: string): void {
    const id = `${channel} ${round}`;
    const length = this.lengths.get(id) ?? 0;
    if (offset > length || offset + text.length <= length) return;
    this.lengths.set(id, offset + text.length);
    this.sendChunk(CHUNKS[channel], id, text.slice(length - offset));
  }

  private sendChunk(
    sessionUpdate: `${'user_message' | 'agent_message' | 'agent_thought'}_chunk`,
    messageId: string,
    text: string,
  ): void {
    // Editors that do not know message ids join all chunks that follow one another.
    const { previous } = this;
    const gap = previous?.sessionUpdate === sessionUpdate && previous.messageId !== messageId ? '\n\n' : '';
    this.send({ sessionUpdate, messageId, content: { type: 'text', text: gap + text } });
  }

  private send(update: SessionUpdate): void {
    if (update.sessionUpdate !== 'tool_call_update') this.previous = update;
    this.notify(update);
  }

  private replace(update: SessionUpdate): void {
    const json = JSON.stringify(update);
    if (this.latest.get(update.sessionUpdate) !== json) this.notify(update);
    this.latest.set(update.sessionUpdate, json);
  }

  private isNew(key: string): boolean {
    const isNew = !this.shown.has(key);
    this.shown.add(key);
    return isNew;
  }
}
