import type { Usage } from '../../shared/records.ts';

export interface ChatUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number } | null;
  /** DeepSeek */
  prompt_cache_hit_tokens?: number;
  /** Kimi */
  cached_tokens?: number;
}

const count = (value: number | undefined): number => (Number.isSafeInteger(value) ? Math.max(0, Number(value)) : 0);

/** Undefined for the zeros that some servers send when they did not count. */
export function readUsage(usage: ChatUsage): Usage | undefined {
  const input = count(usage.prompt_tokens);
  if (!input) return undefined;
  const cached = usage.prompt_tokens_details?.cached_tokens || usage.prompt_cache_hit_tokens || usage.cached_tokens;
  // Some providers count reasoning only in the total.
  const output = Math.max(count(usage.completion_tokens), count(usage.total_tokens) - input);
  return { input, cached: Math.min(count(cached), input), output, estimated: false };
}
