import type { Call, EventOf, Mail, Setup } from '../../shared/events.ts';
import { USER } from '../../shared/names.ts';
import { clip } from '../../shared/text.ts';
import { defuse, envelope, fromSystem } from './envelope.ts';
import type { Message, ModelCall } from './ports.ts';

const INTERRUPTED = '[interrupted]';
/** The server's part of the system prompt, and the tools, until a provider reports the true size. */
const FIXED_TOKENS = 1500;
const USER_MESSAGES_KEPT = 5;

export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / 4);

export const textOf = (message: Message): string =>
  message.role === 'assistant'
    ? [message.text, ...message.calls.map((call) => `${call.tool} ${call.arguments}`)].join('\n')
    : message.text;

/** What one agent's model is sent. `messages` only grows until a compaction, and is valid for every provider. */
export class History {
  messages: Message[] = [];
  /** The likely size of the next request. */
  tokens: number;
  /** The last news that it was told. */
  news = '';
  /** The user's latest words to it, which outlive a compaction. */
  userMail: Mail[] = [];
  /** `overflowed`: the provider refused its size. `compacted`: it has not been sent since it was summarised. */
  fit: 'fits' | 'overflowed' | 'compacted' = 'fits';

  /** Envelopes that the next round will send as one user message. */
  private unsent: string[] = [];
  /** The latest round's calls, until all have results. */
  private calls: (Call & { reply?: string; result?: string })[] = [];

  constructor(public setup: Setup) {
    this.tokens = FIXED_TOKENS + estimateTokens(setup.prompt);
  }

  /** `first` is for background that the waiting mail should be read against. */
  tell(text: string, place: 'first' | 'last' = 'last'): void {
    this.unsent.splice(place === 'first' ? 0 : this.unsent.length, 0, text);
    this.tokens += estimateTokens(text);
  }

  read(mail: Mail, waitingCall?: string): void {
    if (mail.from === USER) this.userMail = [...this.userMail, mail].slice(-USER_MESSAGES_KEPT);
    const call = this.calls.find((open) => open.call === waitingCall);
    if (call) call.reply = envelope(mail);
    else this.tell(envelope(mail));
  }

  /** Closes the user's side for a request. Chat templates want the sides to alternate, and no side empty. */
  seal(news: string | undefined): void {
    this.fit = 'fits';
    if (news) {
      this.news = news;
      this.tell(fromSystem('news', news), 'first');
    }
    const last = this.messages.at(-1)?.role;
    if (last === 'assistant' && this.unsent.length === 0)
      this.tell(fromSystem('notice', 'You were interrupted. Carry on from where you stopped.'));
    if (this.unsent.length === 0) return;
    if (last === 'user') this.messages.push({ role: 'assistant', text: '[no reply]', calls: [] });
    this.messages.push({ role: 'user', text: this.unsent.splice(0).join('\n') });
  }

  addRound({ text, calls, interrupted, usage }: EventOf<'round.finished'>): void {
    this.tokens = usage.estimated ? this.tokens + usage.output : usage.input + usage.output;
    if (!text.trim() && calls.length === 0) return;
    this.messages.push({
      role: 'assistant',
      text: interrupted ? `${text}\n${INTERRUPTED}` : text,
      calls: calls.map(replayable),
    });
    this.calls = calls.map((call) => ({ ...call }));
  }

  /** Results join the history together and in the order of the calls, however they finished. */
  addResult({ call: id, output }: EventOf<'tool.finished'>): void {
    const call = this.calls.find((open) => open.call === id);
    if (!call) return;
    call.result = [defuse(output), call.reply].filter(Boolean).join('\n') || '(no output)';
    this.tokens += estimateTokens(call.result);
    if (this.calls.some((open) => open.result === undefined)) return;
    for (const { providerId, result = '' } of this.calls.splice(0))
      this.messages.push({ role: 'tool', providerId, text: result });
  }

  /** What the agent said and called in its last `count` rounds. */
  recentRounds(count: number): string {
    const rounds = this.messages.filter((message) => message.role === 'assistant').slice(-count);
    return rounds.map((round) => clip(textOf(round).trim(), 1500)).join('\n\n');
  }

  /** Replaces all but the last `kept` messages, which must not start with a tool's result. */
  compact(recap: string, kept: number): void {
    const tail = this.messages.slice(this.messages.length - kept);
    const [first, ...rest] = tail;
    if (!first) this.unsent.unshift(recap);
    if (first?.role === 'user') this.messages = [{ role: 'user', text: `${recap}\n${first.text}` }, ...rest];
    else this.messages = first ? [{ role: 'user', text: recap }, ...tail] : [];
    const texts = [this.setup.prompt, ...this.messages.map(textOf), ...this.unsent];
    this.tokens = FIXED_TOKENS + estimateTokens(texts.join(''));
    this.news = '';
    this.fit = 'compacted';
  }
}

/** Providers refuse a history whose arguments are not a JSON object. The call's result says what was wrong with them. */
function replayable({ providerId, tool, arguments: text }: Call): ModelCall {
  try {
    JSON.parse(text);
    if (text.trimStart().startsWith('{')) return { providerId, tool, arguments: text };
  } catch {}
  return { providerId, tool, arguments: '{}' };
}
