import type { Usage } from '../../../shared/protocol/records.ts';

type Counts = Partial<Record<'input' | 'cached' | 'written' | 'output' | 'total', number | null>>;

const count = (value: unknown): number => (Number.isSafeInteger(value) ? Math.max(0, Number(value)) : 0);

/** `input` includes `cached` and `written`. Undefined for the zeros that some servers send when they did not count. */
export function usageOf(counts: Counts): Usage | undefined {
  const input = count(counts.input);
  if (!input) return undefined;
  const cached = Math.min(count(counts.cached), input);
  const written = Math.min(count(counts.written), input - cached);
  // Some providers count reasoning only in the total.
  const output = Math.max(count(counts.output), count(counts.total) - input);
  return { input, cached, ...(written && { written }), output, estimated: false };
}
