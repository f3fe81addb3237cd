import type { Usage } from '../../../shared/protocol/records.ts';
import type { Reader } from '../adapter.ts';
import type { Endpoint } from '../endpoint.ts';
import type { CallFragment } from '../reply/calls.ts';
import type { Output } from '../reply/output.ts';
import { usageOf } from '../reply/usage.ts';

/** Mistral's `content` is a list of these while it reasons. */
interface Part {
  text?: string;
  thinking?: Part[];
}

/** OpenRouter's account of reasoning, in fragments. */
interface Detail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
  [field: string]: unknown;
}

interface Delta {
  content?: string | Part[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallFragment[] | null;
}

interface ChatUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  /** DeepSeek */
  prompt_cache_hit_tokens?: number;
  /** Kimi */
  cached_tokens?: number;
  /** OpenRouter. With the user's own key for the provider behind it, `cost` is only its fee. */
  cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null };
}

interface Chunk {
  choices?: { delta?: Delta | null; finish_reason?: string | null; usage?: ChatUsage; error?: unknown }[] | null;
  usage?: ChatUsage | null;
  object?: string;
  error?: unknown;
}

/** Reasoning in the form that it came in. */
export interface ChatReplay {
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: Detail[];
  /** Mistral's thinking part. */
  thought?: string;
  /** Each call's `extra_content`. */
  extras?: unknown[];
}

const FAILED = /error|abort|filter|sensitive|exceeded|insufficient|malformed/i;

export function chatReader(output: Output, { provider }: Endpoint): Reader {
  const replay: ChatReplay = {};

  function think(field: 'reasoning_content' | 'reasoning' | 'thought', text = ''): void {
    output.reasoning += text;
    replay[field] = (replay[field] ?? '') + text;
  }

  function readDelta({ content, refusal, reasoning_content, reasoning, reasoning_details, tool_calls }: Delta): void {
    if (typeof content === 'string') output.text += content;
    else if (content) {
      for (const part of content) {
        output.text += part.text ?? '';
        for (const inner of part.thinking ?? []) think('thought', inner.text);
      }
    }
    if (refusal) output.text += refusal;
    // A server that is moving from one name to the other sends both.
    if (reasoning_content) think('reasoning_content', reasoning_content);
    else if (reasoning) think('reasoning', reasoning);
    if (reasoning_details?.length)
      replay.reasoning_details = reasoning_details.reduce(join, replay.reasoning_details ?? []);
    if (tool_calls) for (const fragment of tool_calls) output.addCall(fragment);
  }

  return {
    read(chunk: Chunk) {
      if (chunk.error || chunk.object === 'error') return chunk.error || chunk;
      const choice = chunk.choices?.[0];
      const counted = chunk.usage ?? choice?.usage;
      if (counted) output.usage = readUsage(counted, provider === 'openrouter') ?? output.usage;
      if (choice?.delta) readDelta(choice.delta);
      if (!choice?.finish_reason) return choice?.error;
      output.stopReason = choice.finish_reason;
      return choice.error ?? (FAILED.test(output.stopReason) ? output.stopReason : undefined);
    },
    replay() {
      const extras = output.calls.all().map((call) => call.extra ?? null);
      if (extras.some(Boolean)) replay.extras = extras;
      // The details hold the same words.
      if (replay.reasoning_details) delete replay.reasoning;
      return Object.keys(replay).length > 0 ? replay : undefined;
    },
  };
}

/** Fragments fail validation unless they go back as whole blocks, each with the signature that came last. */
function join(details: Detail[], fragment: Detail): Detail[] {
  const block = details.findLast(({ type, index }) => type === fragment.type && index === fragment.index);
  if (!block || fragment.type === 'reasoning.encrypted') return [...details, fragment];
  for (const [field, value] of Object.entries(fragment))
    if (value) block[field] = field === 'text' || field === 'summary' ? (block[field] ?? '') + value : value;
  return details;
}

function readUsage(sent: ChatUsage, statesCost: boolean): Usage | undefined {
  const details = sent.prompt_tokens_details;
  const usage = usageOf({
    input: sent.prompt_tokens,
    cached: details?.cached_tokens || sent.prompt_cache_hit_tokens || sent.cached_tokens,
    written: details?.cache_write_tokens,
    output: sent.completion_tokens,
    total: sent.total_tokens,
  });
  if (usage && statesCost && typeof sent.cost === 'number')
    usage.usd = sent.cost + ((sent.is_byok && Number(sent.cost_details?.upstream_inference_cost)) || 0);
  return usage;
}
