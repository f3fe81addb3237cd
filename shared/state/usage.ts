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
