import type { EventOf } from '../../../shared/protocol/events.ts';
import { USER } from '../../../shared/protocol/names.ts';
import type { Call, Image, Mail, Setup } from '../../../shared/protocol/records.ts';
import { isPersonalNews } from '../../../shared/protocol/withheld.ts';
import { argumentsOf, wordsOf } from '../../../shared/state/call-subject.ts';
import { clip } from '../../../shared/util/text.ts';
import { wrapCall } from '../calls/hidden-tools.ts';
import { defuse, envelope, fromSystem } from '../mail/envelope.ts';
import type { Message, ModelCall } from '../ports.ts';
import { clearedNote, staleOutputIn } from './stale-output.ts';
import { withoutMemory } from './without-memory.ts';

export const INTERRUPTED = '[interrupted]';
/** The server's part of the system prompt, and the tools, until a provider reports the true size. */
const FIXED_TOKENS = 1500;
const IMAGE_TOKENS = 1500;
const ENVELOPE_LENGTH = 60;
const CLEAR_FROM_TOKENS = 20_000;
const STALE_SHARE = 0.4;
/** In characters. */
export const USER_MAIL_KEPT = 80_000;

/** The state of git and what is personal have envelopes of their own, so that they can be kept from viewers. */
const NEWS_ENVELOPES = ['git', 'news', 'memory'] as const;

function envelopeOf(topic: string): (typeof NEWS_ENVELOPES)[number] {
  if (isPersonalNews(topic)) return 'memory';
  return topic === 'git' ? 'git' : 'news';
}

export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / 4);

/** A message's size in characters, with each image counted as the text that costs as much. */
export const lengthOf = (message: Message): number =>
  textOf(message).length + (message.role === 'assistant' ? 0 : (message.images?.length ?? 0) * IMAGE_TOKENS * 4);

const totalLength = (messages: readonly Message[]): number => messages.reduce((sum, one) => sum + one.text.length, 0);

const textOf = (message: Message): string =>
  message.role === 'assistant'
    ? [message.text, ...message.calls.map((call) => `${call.tool} ${call.arguments}`)].join('\n')
    : message.text;

/** The newest of `mail` that together fit in `room` characters, oldest first. The very newest is always among them. */
export function latestWithin<Item extends { text: string }>(mail: readonly Item[], room: number): Item[] {
  let used = 0;
  const firstLeftOut = mail.findLastIndex(({ text }) => {
    used += text.length + ENVELOPE_LENGTH;
    return used > room;
  });
  return mail.slice(Math.min(firstLeftOut + 1, mail.length - 1));
}

/** What one agent's model is sent. `messages` only grows until it is cleared, compacted or shared, and is valid for every provider. */
export class History {
  messages: Message[] = [];
  /** The likely size of the next request. */
  tokens: number;
  /** The last news that it was told of each topic. */
  news: Record<string, string> = {};
  /** The names of the tools that its latest request listed. */
  tools?: readonly string[];
  /** How many of `messages` its latest request held. */
  sent = 0;
  /** The user's latest words to it, which outlive a compaction. */
  userMail: Mail[] = [];
  /** `overflowed`: the provider refused its size. `compacted`: it has not been sent since it was summarised. */
  fit: 'fits' | 'overflowed' | 'compacted' = 'fits';
  /** Whether the provider read some of its latest request from a cache. */
  isCached = false;
  /** While it is summarised in parts: the notes so far, and how many characters of its transcript they cover. */
  partSummary?: { summary: string; through: number };
  /** The tool results that hold an awaited reply or a refusal. Those are somebody's words, not a tool's output. */
  readonly resultsWithMail = new Set<Message>();

  /** By tool result, what would stand for it once it is stale. A snapshot could not hold a WeakMap. */
  private readonly clearedNotes = new Map<Message, string>();
  /** Whether the conversation was shared at its latest request. */
  private wasShared = false;
  /** Envelopes that the next round will send as one user message. */
  private unsent: string[] = [];
  private unsentImages: Image[] = [];
  /** The latest round's calls, until all have results. */
  private calls: (Call & { reply?: string; refused?: boolean; result?: string; images?: Image[] })[] = [];

  constructor(
    public setup: Setup,
    readonly variables: Record<string, string> = {},
  ) {
    this.tokens = FIXED_TOKENS + estimateTokens(setup.prompt);
  }

  /** `first` is for background that the waiting mail should be read against. */
  tell(text: string, place: 'first' | 'last' = 'last'): void {
    this.unsent.splice(place === 'first' ? 0 : this.unsent.length, 0, text);
    this.tokens += estimateTokens(text);
  }

  read(mail: Mail, waitingCall?: string): void {
    const { images = [], ...words } = mail;
    if (mail.from === USER) this.userMail = latestWithin([...this.userMail, words], USER_MAIL_KEPT);
    this.unsentImages.push(...images);
    this.tokens += images.length * IMAGE_TOKENS;
    const call = this.calls.find((open) => open.call === waitingCall);
    if (call) call.reply = envelope(mail);
    else this.tell(envelope(mail));
    if (call && images.length > 0) this.tell(fromSystem('notice', 'These images came with the answer.'));
  }

  /** Once a conversation is shared, others can ask its agents for what they know of its creator's memory. */
  followSharing(shared = false): void {
    if (shared && !this.wasShared) {
      this.messages = withoutMemory(this.messages);
      for (const topic of Object.keys(this.news).filter(isPersonalNews)) delete this.news[topic];
    }
    this.wasShared = shared;
  }

  /** Closes the user's side for a request. Chat templates want the sides to alternate, and no side empty. */
  seal(news: Record<string, string> | undefined): void {
    this.fit = 'fits';
    this.partSummary = undefined;
    if (news) {
      Object.assign(this.news, news);
      for (const kind of NEWS_ENVELOPES) {
        const texts = Object.entries(news).flatMap(([topic, text]) => (envelopeOf(topic) === kind ? text : []));
        if (texts.length > 0) this.tell(fromSystem(kind, texts.join('\n\n')), 'first');
      }
    }
    const last = this.messages.at(-1)?.role;
    if (last === 'assistant' && this.unsent.length === 0)
      this.tell(fromSystem('notice', 'You were interrupted. Carry on from where you stopped.'));
    if (this.unsent.length > 0) {
      if (last === 'user') this.messages.push({ role: 'assistant', text: '[no reply]', calls: [] });
      const images = this.unsentImages.length > 0 ? this.unsentImages.splice(0) : undefined;
      this.messages.push({ role: 'user', text: this.unsent.splice(0).join('\n'), images });
    }
    this.sent = this.messages.length;
  }

  addRound(event: EventOf<'round.finished'>): void {
    const { calls, interrupted, replay, usage } = event;
    const text = wordsOf(event);
    this.tokens = usage.estimated ? this.tokens + usage.output : usage.input + usage.output;
    this.isCached = usage.cached > 0;
    if (!text.trim() && calls.length === 0) return;
    this.messages.push({
      role: 'assistant',
      text: interrupted ? `${text}\n${INTERRUPTED}` : text,
      calls: calls.map(replayable),
      replay,
    });
    this.calls = calls.map((call) => ({ ...call }));
  }

  /** Results join the history together and in the order of the calls, however they finished. */
  addResult({ call: id, outcome, output, images }: EventOf<'tool.finished'>): void {
    const call = this.calls.find((open) => open.call === id);
    if (!call) return;
    call.result = [defuse(output), call.reply].filter(Boolean).join('\n') || '(no output)';
    call.images = images;
    call.refused = outcome === 'denied';
    this.tokens += estimateTokens(call.result) + (images?.length ?? 0) * IMAGE_TOKENS;
    if (this.calls.some((open) => open.result === undefined)) return;
    for (const finished of this.calls.splice(0)) {
      const { providerId, result = '', images, reply, refused } = finished;
      const message: Message = { role: 'tool', providerId, text: result, images };
      this.messages.push(message);
      this.clearedNotes.set(message, clearedNote(finished));
      if (reply || refused) this.resultsWithMail.add(message);
    }
  }

  /** What the agent said and called in its last `count` rounds. */
  recentRounds(count: number): string {
    const rounds = this.messages.filter((message) => message.role === 'assistant').slice(-count);
    return rounds.map((round) => clip(textOf(round).trim(), 1500)).join('\n\n');
  }

  /** Whether `mail` is still whole in the last `kept` messages, or has yet to be sent. */
  keeps(mail: Mail, kept: number): boolean {
    const text = envelope(mail);
    return (
      this.unsent.includes(text) ||
      this.messages
        .slice(this.messages.length - kept)
        .some((message) => message.role !== 'assistant' && message.text.includes(text))
    );
  }

  private staleOutput(): Message[] {
    return staleOutputIn(this.messages).filter((message) => !this.resultsWithMail.has(message));
  }

  /** Clearing loses the provider's cache, which pays only once much of a long history is stale. */
  isWorthClearing(): boolean {
    if (this.tokens < CLEAR_FROM_TOKENS) return false;
    return totalLength(this.staleOutput()) > totalLength(this.messages) * STALE_SHARE;
  }

  clearStaleOutput(): void {
    const stale = new Set(this.staleOutput());
    const before = totalLength(this.messages);
    this.messages = this.messages.map((message) => {
      const text = stale.has(message) && this.clearedNotes.get(message);
      return text ? { ...message, text, images: undefined } : message;
    });
    for (const message of stale) this.clearedNotes.delete(message);
    this.tokens -= Math.floor((before - totalLength(this.messages)) / 4);
  }

  /** Replaces all but the last `kept` messages, which must not start with a tool's result. */
  compact(recap: string, kept: number): void {
    const tail = this.messages.slice(this.messages.length - kept);
    for (const message of this.messages.slice(0, this.messages.length - kept)) this.resultsWithMail.delete(message);
    const [first, ...rest] = tail;
    if (!first) this.unsent.unshift(recap);
    if (first?.role === 'user') this.messages = [{ ...first, text: `${recap}\n${first.text}` }, ...rest];
    else this.messages = first ? [{ role: 'user', text: recap }, ...tail] : [];
    const remaining = new Set(this.messages);
    for (const message of this.clearedNotes.keys()) if (!remaining.has(message)) this.clearedNotes.delete(message);
    const texts = [this.setup.prompt, ...this.messages.map(textOf), ...this.unsent];
    this.tokens = FIXED_TOKENS + estimateTokens(texts.join(''));
    this.news = {};
    this.sent = 0;
    this.fit = 'compacted';
    this.partSummary = undefined;
  }
}

/** Providers refuse a history whose arguments are not a JSON object. The call's result says what was wrong with them. */
function replayable(call: Call): ModelCall {
  return wrapCall({ ...call, arguments: argumentsOf(call) ? call.arguments : '{}' });
}
