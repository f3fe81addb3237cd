import type { Usage } from '../protocol/records.ts';

export const noUsage = (): Usage => ({ input: 0, cached: 0, output: 0, estimated: false });

export const addUsage = (a: Usage, b: Usage): Usage => ({
  input: a.input + b.input,
  cached: a.cached + b.cached,
  written: (a.written ?? 0) + (b.written ?? 0),
  output: a.output + b.output,
  estimated: a.estimated || b.estimated,
  usd: (a.usd ?? 0) + (b.usd ?? 0),
  unpriced: Boolean(a.unpriced || b.unpriced),
});

/** An unknown price never passes for zero. */
export function formatCost({ usd = 0, unpriced }: Pick<Usage, 'usd' | 'unpriced'>): string {
  const known = `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
  return unpriced ? (usd > 0 ? `${known} + unknown` : 'cost unknown') : known;
}

/** Rounded down, so that 100% is all of it. */
export const cachedShare = ({ input, cached }: Usage): string => `${Math.floor((100 * cached) / (input || 1))}%`;

/** Tokens and their cost, in words. */
export function describeUsage(usage: Usage): string {
  const [input, cached, output] = [usage.input, usage.cached, usage.output].map((count) => count.toLocaleString('en'));
  return `${usage.estimated ? 'about ' : ''}${input} tokens in (${cached} cached) and ${output} out, ${formatCost(usage)}`;
}
