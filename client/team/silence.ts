import { useLive } from '../conversation/context.ts';
import type { LiveConversation } from '../conversation/live-conversation.ts';
import { session } from '../session/session.ts';
import { formatDuration, useNow } from './time.tsx';

/** A model that is writing leaves shorter gaps than this. */
const SILENCE_MS = 10_000;

function silenceOf({ drafts, transcript }: LiveConversation, round: number, now: number): string | undefined {
  const draft = drafts.get(round);
  const since = draft?.at ?? transcript.rows[transcript.places.get(`round ${round}`) ?? -1]?.at ?? now;
  if (now - since >= SILENCE_MS) return `Nothing from the model for ${formatDuration(now - since)}`;
  return draft ? undefined : 'Waiting for the model';
}

/** Words for a round in progress of which nothing has arrived yet, or nothing for a while. */
export function useSilence(round: number | undefined): string | undefined {
  const now = useNow(round !== undefined);
  const offline = session.use('offline');
  return useLive((live) => {
    if (round === undefined) return undefined;
    return offline ? 'Waiting for the connection' : silenceOf(live, round, now);
  });
}
