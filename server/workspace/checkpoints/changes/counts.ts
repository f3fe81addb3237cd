// How many lines each change adds and removes. An open list asks again and again, so the answers are kept.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { StructuredPatch } from 'diff';
import { LRUCache } from 'lru-cache';
import type { FileChange } from '../../../../shared/api/changes.ts';
import { timeoutSignal } from '../../../../shared/util/clock.ts';
import { withEntries } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';
import type { Step } from '../rewind/plan.ts';
import { compare } from './diffs.ts';

/** The files that remain after this long are listed without their line counts. */
const COUNTING_MS = 5000;
/** Starting git for a batch costs as much as comparing dozens of files. */
const READ_AT_ONCE = 128;

type Counts = FileChange['lines'];

const known = new LRUCache<string, { lines: Counts }>({ max: 20_000 });
const keyOf = ({ path, original, current }: Step): string => `${original?.blob} ${current?.blob} ${path}`;

function countLines({ hunks }: StructuredPatch): Counts {
  const signs = hunks.flatMap(({ lines }) => lines.map((line) => line[0]));
  return { added: signs.filter((sign) => sign === '+').length, removed: signs.filter((sign) => sign === '-').length };
}

/** In the order of `steps`. */
export const knownCountsOf = (steps: Step[]): Counts[] => steps.map((step) => known.get(keyOf(step))?.lines);

/** The same, once the rest have been counted. */
export async function countsOf({ directory, tree }: Repository, steps: Step[], secrets: readonly string[]) {
  const counts = new Map(steps.map((step) => [step, known.get(keyOf(step))]));
  const unknown = steps.filter((step) => !counts.get(step));
  const late = timeoutSignal(COUNTING_MS);
  for await (const [step, original] of withEntries(directory, unknown, (step) => step.original, READ_AT_ONCE)) {
    if (late.aborted) break;
    // As `certain`, a file that has changed since the step was planned fails, and so is not kept under the wrong key.
    const patch = await compare(tree, { ...step, certain: true }, original, { secrets, context: 0 }).catch(() => {});
    if (!patch) continue;
    counts.set(step, { lines: typeof patch === 'object' ? countLines(patch) : undefined });
    known.set(keyOf(step), counts.get(step));
    await yieldToEventLoop();
  }
  return steps.map((step) => counts.get(step)?.lines);
}
