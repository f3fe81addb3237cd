import type { Channel } from '../../shared/frames.ts';
import type { Usage } from '../../shared/records.ts';
import type { ModelReply } from '../team/ports.ts';
import { type CallFragment, collectCalls } from './chat-calls.ts';
import { type ChatUsage, readUsage } from './chat-usage.ts';
import type { Endpoint } from './endpoint.ts';
import { garbled } from './errors.ts';
import type { EventReader } from './event-stream.ts';
import { providerError } from './provider-error.ts';

/** Mistral's `content` is a list of these while it reasons. */
interface Part {
  text?: string;
  thinking?: Part[];
}

interface Delta {
  content?: string | Part[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  tool_calls?: CallFragment[] | null;
}

interface Chunk {
  choices?: { delta?: Delta | null; finish_reason?: string | null; usage?: ChatUsage; error?: unknown }[] | null;
  usage?: ChatUsage | null;
  object?: string;
  error?: unknown;
}

const CUT_OFF = /length|max_tokens/i;
const FAILED = /error|abort|filter|sensitive|exceeded|insufficient|malformed/i;

export interface ChatReader extends EventReader {
  /** Whether the model has generated anything. */
  began(): boolean;
  reply(): ModelReply;
}

/** Reads the events of one Chat Completions stream. */
export function chatReader(endpoint: Endpoint, onDelta: (channel: Channel, text: string) => void): ChatReader {
  const calls = collectCalls();
  let reasoning = '';
  let text = '';
  let tool = '';
  let began = false;
  let finishReason = '';
  let usage: Usage | undefined;

  function readDelta({ content, refusal, reasoning_content, reasoning: thought, tool_calls }: Delta): void {
    if (typeof content === 'string') text += content;
    else if (content) {
      for (const part of content) {
        text += part.text ?? '';
        for (const inner of part.thinking ?? []) reasoning += inner.text ?? '';
      }
    }
    if (refusal) text += refusal;
    // A server that is moving from one name to the other sends both.
    if (reasoning_content || thought) reasoning += reasoning_content || thought;
    if (tool_calls) for (const fragment of tool_calls) tool += calls.add(fragment);
  }

  /** Returns the error that the chunk reports, if any. */
  function readChunk(chunk: Chunk): unknown {
    if (chunk.error || chunk.object === 'error') return chunk.error || chunk;
    const choice = chunk.choices?.[0];
    const counted = chunk.usage ?? choice?.usage;
    if (counted) usage = readUsage(counted) ?? usage;
    if (choice?.delta) readDelta(choice.delta);
    if (!choice?.finish_reason) return choice?.error;
    finishReason = choice.finish_reason;
    return choice.error ?? (FAILED.test(finishReason) ? finishReason : undefined);
  }

  return {
    read(data, name) {
      if (name === 'error') throw providerError(endpoint, { body: data });
      if (data.startsWith('[DONE]')) return true;
      if (!data || name === 'ping') return false;
      let error: unknown;
      try {
        error = readChunk(JSON.parse(data));
      } catch {
        throw garbled(endpoint, data);
      }
      if (error) throw providerError(endpoint, { body: typeof error === 'string' ? error : JSON.stringify(error) });
      return false;
    },

    flush() {
      began ||= Boolean(text || reasoning || tool);
      if (reasoning) onDelta('reasoning', reasoning);
      if (text) onDelta('text', text);
      if (tool) onDelta('tool', tool);
      reasoning = text = tool = '';
    },

    finished: () => finishReason !== '',
    began: () => began || Boolean(text || reasoning || tool),

    reply() {
      const all = calls.all();
      const named = all.filter((call) => call.tool);
      const cutOff = CUT_OFF.test(finishReason);
      if (named.length < all.length && !cutOff) throw garbled(endpoint, 'a tool call without a name');
      return { calls: named, cutOff, usage };
    },
  };
}
