import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from '../../../shared/protocol/frames.ts';
import type { Image, Thinking, Usage } from '../../../shared/protocol/records.ts';
import { estimateTokens, INTERRUPTED } from '../../team/context/history.ts';
import { asModelError, nextAttempt } from '../../team/loop/retry.ts';
import { priced } from '../../team/loop/streams.ts';
import type { Message, Model, ModelReply } from '../../team/ports.ts';
import type { ToolSpec } from '../../team/tool.ts';

const SYSTEM =
  'This is a test of your connection to Muster. Do exactly what each message asks, and keep your replies short. ' +
  'Call a tool only when you are asked to.';
const ATTEMPTS = 2;
/** In characters. A model with a broken chat template can write for ever. */
const LONGEST_REPLY = 50_000;
/** For a provider that reports no usage. */
const TOKENS_PER_TOOL = 200;

export type Reply = ModelReply & Record<Channel, string>;

/** One short conversation with a model, with the history that an agent would have. No tool runs. */
export class Dialogue {
  thinking?: Thinking;
  readonly warnings = new Set<string>();
  private readonly messages: Message[] = [];

  constructor(
    private readonly model: Model,
    private readonly tools: readonly ToolSpec[],
    private readonly onUsage: (usage: Usage) => void,
    private readonly signal: AbortSignal,
  ) {}

  say(text: string, images?: Image[]): this {
    this.messages.push({ role: 'user', text, images });
    return this;
  }

  /** Gives each call of `reply` its result. */
  answer({ calls }: Reply, resultOf: (args: string) => string): this {
    for (const call of calls)
      this.messages.push({ role: 'tool', providerId: call.providerId, text: resultOf(call.arguments) });
    return this;
  }

  /** The model's next reply. With `interrupt`, it is cut short at its first words, as a person would. */
  async reply({ interrupt = false } = {}): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.attempt(interrupt);
      } catch (thrown) {
        const error = asModelError(thrown);
        const { retryAt } = nextAttempt(error, attempt, ATTEMPTS);
        if (error.kind !== 'temporary' || retryAt === undefined) throw error;
        await sleep(Math.max(retryAt - Date.now(), 0), undefined, { signal: this.signal });
      }
    }
  }

  private async attempt(interrupt: boolean): Promise<Reply> {
    const { model, tools, thinking, signal } = this;
    const abort = new AbortController();
    const streamed = { text: '', reasoning: '', tool: '' };
    const onDelta = (channel: Channel, text: string): void => {
      streamed[channel] += text;
      if (streamed[channel].length > LONGEST_REPLY) abort.abort(new Error('It went on writing without end.'));
      else if (interrupt && streamed.text.trim()) abort.abort(INTERRUPTED);
    };

    let reply: ModelReply = { calls: [], cutOff: false };
    try {
      const request = { system: SYSTEM, messages: [...this.messages], tools, thinking, cacheKey: 'muster test' };
      reply = await model.stream(request, onDelta, AbortSignal.any([signal, abort.signal]));
    } catch (error) {
      if (error !== INTERRUPTED) throw error;
    } finally {
      // A reply that broke off is paid for too.
      const written = Object.values(streamed).join('');
      if (reply.usage || written) this.onUsage(priced(reply.usage ?? this.estimate(written), model));
    }

    if (reply.warning) this.warnings.add(reply.warning);
    if (interrupt || reply.cutOff) {
      this.messages.push({ role: 'assistant', text: `${streamed.text}\n${INTERRUPTED}`, calls: [] });
      return { ...reply, ...streamed, calls: [] };
    }
    if (!streamed.text.trim() && reply.calls.length === 0) throw new Error('Its reply held no text and no call.');
    this.messages.push({ role: 'assistant', text: streamed.text, calls: reply.calls, replay: reply.replay });
    return { ...reply, ...streamed };
  }

  private estimate(written: string): Usage {
    const sent = estimateTokens(SYSTEM + this.messages.map(({ text }) => text).join(''));
    const input = sent + this.tools.length * TOKENS_PER_TOOL;
    return { input, cached: 0, output: estimateTokens(written), estimated: true };
  }
}
