// Finds a sandbox that has shown itself to work, or else the reason why there is none.
import type { Obstacle } from '../../../../shared/api/sandbox.ts';
import { timeoutSignal } from '../../../../shared/util/clock.ts';
import { messageOf } from '../../../../shared/util/text.ts';
import type { Host } from '../../../app/feature.ts';
import { program } from '../../../platform/processes/programs.ts';
import type { ConversationSandbox } from '../conversation-sandbox.ts';
import { candidates, type Support } from '../support.ts';
import { whatIsMissing, whyItFailed, whyItLeaks } from './remedies.ts';
import { runTrial } from './trial.ts';

const TIMEOUT_MS = 20_000;

export type Verdict = { support: Support; obstacle?: undefined } | { support?: undefined; obstacle: Obstacle };
export type OpenSandbox = (support: Support, root: string) => ConversationSandbox;

export async function probe(host: Host, open: OpenSandbox, closing: AbortSignal): Promise<Verdict> {
  const signal = AbortSignal.any([closing, timeoutSignal(TIMEOUT_MS)]);
  let obstacle: Obstacle | undefined;
  for (const support of candidates()) {
    const bwrap = support.kind === 'bubblewrap' ? support.bwrap : undefined;
    try {
      const leaks = await runTrial(host, (root) => open(support, root), signal);
      return leaks.length === 0 ? { support } : { obstacle: whyItLeaks(leaks, bwrap ?? program('sandbox-exec')) };
    } catch (error) {
      obstacle = whyItFailed(messageOf(error), bwrap);
      if (signal.aborted) break;
    }
  }
  return { obstacle: obstacle ?? whatIsMissing() };
}
