import { isDeepStrictEqual } from 'node:util';
import { oncePer } from '../../../shared/util/once.ts';
import type { Model } from '../../team/ports.ts';
import type { Endpoint } from '../endpoint.ts';
import { streamFrom } from '../model.ts';
import { ProviderError } from '../transport/errors.ts';
import { type Remedy, remedyFor } from './remedies.ts';

/** Most providers name one fault at a time. */
const MAX_REMEDIES = 6;

interface Memory {
  /** The same list for as long as it is unchanged. */
  recall(): readonly Remedy[];
  remember(remedies: Remedy[]): void;
}

/** Sends a refused request again without what the refusal names. A remedy is remembered only once it has worked. */
export function withRemedies(endpointWith: (remedies: readonly Remedy[]) => Endpoint, memory: Memory): Model['stream'] {
  const connect = oncePer((remedies: readonly Remedy[]) => {
    const endpoint = endpointWith(remedies);
    return { quirks: endpoint.quirks, stream: streamFrom(endpoint) };
  });

  return async (request, onDelta, signal) => {
    const known = memory.recall();
    const tried: { remedy: Remedy; error: ProviderError }[] = [];
    for (let current = connect(known); ; ) {
      try {
        const reply = await current.stream(request, onDelta, signal);
        if (tried.length === 0) return reply;
        memory.remember(tried.map(({ remedy }) => remedy));
        const notes = tried.map(
          ({ remedy, error }) => `Muster now ${remedy.change}, since this model said: "${error.quote}"`,
        );
        return { ...reply, warning: [...notes, reply.warning].filter(Boolean).join(' ') };
      } catch (error) {
        if (!(error instanceof ProviderError) || error.kind !== 'fatal' || !error.details.refused) throw error;
        const helped = error.complaint !== tried.at(-1)?.error.complaint;
        const remedy = helped && tried.length < MAX_REMEDIES && remedyFor(error.complaint, current.quirks, request);
        if (!remedy) throw error;
        tried.push({ remedy, error });
        const next = connect([...known, ...tried.map((each) => each.remedy)]);
        // The user's own quirks come last, and so may undo a remedy.
        if (isDeepStrictEqual(next.quirks, current.quirks)) throw error;
        current = next;
      }
    }
  };
}
