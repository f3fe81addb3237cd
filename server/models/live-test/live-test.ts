// The test behind the page's Test button and `muster check --live`.
import { isDeepStrictEqual } from 'node:util';
import type { ModelEntry, ModelTest, Quirks, TestStep } from '../../../shared/api/models.ts';
import type { Usage } from '../../../shared/protocol/records.ts';
import { addUsage, noUsage } from '../../../shared/state/usage.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { ToolSpec } from '../../team/tool.ts';
import type { LibraryModel } from '../library/library-model.ts';
import { ProviderError } from '../transport/errors.ts';
import { Dialogue } from './dialogue.ts';
import { type Outcome, STEPS, type Step } from './steps.ts';

/** The statuses that another form of request may avoid. Local servers answer 500 when a chat template rejects it. */
const WRONG_FORM = [400, 404, 405, 422, 500];
const RANK = { failed: 0, warning: 1, ok: 2 };

export interface TestOptions {
  signal?: AbortSignal;
  onStep?(step: TestStep): void;
}

function failureOf({ ifRefused }: Step, error: unknown): Outcome {
  const mayBeForm = error instanceof ProviderError && WRONG_FORM.includes(error.status ?? 0);
  if (!mayBeForm || error.noCredit || error.kind === 'overflow') return { status: 'failed', message: messageOf(error) };
  // The error's own advice for these is to run this test.
  const isRefusal = error.status === 400 || error.status === 422;
  const message = isRefusal ? `It refused a request (HTTP ${error.status}): "${error.quote}"` : error.message;
  return { status: 'failed', message, candidates: ifRefused };
}

/** Plays every step. Where one falls short, it looks for a quirk with which it passes, and goes on with that. */
export async function testModel(
  entry: ModelEntry,
  connect: (entry: ModelEntry) => LibraryModel,
  tools: readonly ToolSpec[],
  { signal, onStep }: TestOptions,
): Promise<ModelTest> {
  let model = connect(entry);
  let usage = noUsage();
  const count = (more: Usage): void => {
    usage = addUsage(usage, more);
  };

  async function play(step: Step, player: LibraryModel): Promise<Outcome> {
    const { endpoint } = player;
    const late = timeoutSignal(endpoint.silenceTimeout * 1000);
    const dialogue = new Dialogue(player, tools, count, signal ? AbortSignal.any([signal, late]) : late);
    try {
      const outcome = await step.play(dialogue, endpoint);
      if (dialogue.warnings.size === 0) return outcome;
      const status = outcome.status === 'ok' ? 'warning' : outcome.status;
      return { ...outcome, status, message: [outcome.message, ...dialogue.warnings].join(' ') };
    } catch (error) {
      if (late.aborted) return { status: 'failed', message: `It did not finish in ${endpoint.silenceTimeout} s.` };
      return failureOf(step, error);
    }
  }

  /** Goes on with the first candidate with which `step` ends better, and returns it. */
  async function mend(step: Step, { status, candidates = [] }: Outcome): Promise<Quirks | undefined> {
    for (const candidate of candidates) {
      const other = connect({ ...entry, quirks: { ...model.entry.quirks, ...candidate } });
      if (isDeepStrictEqual(other.endpoint.quirks, model.endpoint.quirks)) continue;
      if (RANK[(await play(step, other)).status] <= RANK[status]) continue;
      model = other;
      return candidate;
    }
  }

  const steps: TestStep[] = [];
  for (const step of STEPS) {
    const outcome = await play(step, model);
    const { status, message } = outcome;
    const quirk = await mend(step, outcome);
    const advice = quirk ? ` The quirk ${JSON.stringify(quirk)} mends this.` : '';
    const result = { name: step.name, status, message: message + advice };
    steps.push(result);
    onStep?.(result);
    // Every other step needs calls.
    if (step === STEPS[0] && status === 'failed' && !quirk) break;
  }
  const quirks = model.entry.quirks === entry.quirks ? undefined : model.entry.quirks;
  const failed = steps.find(({ status }) => status === 'failed');
  const message = failed?.message ?? 'The model answered and can call tools.';
  return { ok: !failed, message, steps, quirks, usage };
}
