import type { Entry } from '../../../../shared/protocol/events.ts';
import type { Channel, FeedFrame } from '../../../../shared/protocol/frames.ts';
import { applyEvent, emptyState } from '../../../../shared/state/apply-event.ts';
import type { Row } from '../../../../shared/transcript/rows.ts';
import { ownCalls, storyOf } from '../../../../shared/transcript/story.ts';
import { extendTranscript, transcriptOf } from '../../../../shared/transcript/transcript.ts';
import { type Block, callBlock, mailBlock, note, noticeBlock, otherPerson, roundBlocks, warning } from './blocks.ts';

/** How much of a running command's output is kept. */
const OUTPUT_TAIL = 1000;

/** One conversation as a terminal knows it. What is printed cannot change, so each part of a row is told once it is final. */
export class Feed {
  state = emptyState();
  /** Rounds in progress by number, and the live output of commands by call. */
  readonly drafts = new Map<number, Partial<Record<Channel, string>>>();
  readonly outputs = new Map<string, string>();
  private readonly transcript = transcriptOf([]);
  /** The keys of the rows that changed since the last `news`. */
  private readonly changed = new Set<string>();
  private readonly told = new Set<string>();
  private readonly problems: string[] = [];

  apply(frame: FeedFrame): void {
    if (frame.type === 'delta') {
      const draft = this.drafts.get(frame.round);
      const before = frame.offset > 0 ? (draft?.[frame.channel] ?? '') : '';
      this.drafts.set(frame.round, { ...draft, [frame.channel]: before + frame.text });
    } else if (frame.type === 'output') {
      this.outputs.set(frame.call, ((this.outputs.get(frame.call) ?? '') + frame.text).slice(-OUTPUT_TAIL));
    } else if (frame.type === 'snapshot') this.state = structuredClone(frame.state);
    else if (frame.type === 'problem') this.problems.push(frame.message);
    else if (frame.type === 'event') this.append(frame);
  }

  /** The blocks that have become final since the last call. */
  news(): Block[] {
    const { rows, places } = this.transcript;
    const changed = [...this.changed].flatMap((key) => rows[places.get(key) ?? -1] ?? []);
    this.changed.clear();
    return [...storyOf(changed).flatMap((row) => this.newsOf(row)), ...this.problems.splice(0).map(warning)];
  }

  /** Whether the conversation began before the first event that is here. */
  get isPartial(): boolean {
    return (this.transcript.entries[0]?.seq ?? 1) > 1;
  }

  /** This person's messages among the events that are here. */
  sentByUser(): string[] {
    return this.transcript.rows.flatMap((row) =>
      row.type === 'message' && row.mail.kind === 'user' && !otherPerson(row.mail) ? row.mail.text : [],
    );
  }

  private append(entry: Entry): void {
    const { seq, event } = entry;
    extendTranscript(this.transcript, entry);
    if (seq > this.state.seq) applyEvent(this.state, structuredClone(entry));
    if (event.type === 'round.finished') this.drafts.delete(event.round);
    if (event.type === 'tool.finished') this.outputs.delete(event.call);
    const row = this.transcript.rows[this.transcript.rowOfSeq.get(seq) ?? -1];
    if (row) this.changed.add(row.key);
  }

  private newsOf(row: Row): Block[] {
    if (row.type === 'notice') return this.once(row.key, () => [noticeBlock(row)]);
    if (row.type === 'message') {
      const { mail } = row;
      const withdrawal = (): Block[] => [note(`A message to ${mail.to} was withdrawn`)];
      return [
        ...this.once(row.key, () => [mailBlock(mail)]),
        ...(mail.status === 'withdrawn' ? this.once(`withdrawn ${mail.message}`, withdrawal) : []),
      ];
    }
    if (!row.end) return [];
    const ended = ownCalls(row).filter(({ status }) => status !== 'pending' && status !== 'running');
    return [
      ...this.once(row.key, () => roundBlocks(row)),
      ...ended.flatMap((call) => this.once(`call ${call.call}`, () => [callBlock(row.agent, call)])),
    ];
  }

  private once(key: string, tell: () => Block[]): Block[] {
    if (this.told.has(key)) return [];
    this.told.add(key);
    return tell();
  }
}
