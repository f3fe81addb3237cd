import { use } from 'react';
import type { TeamState } from '../../shared/state/team-state.ts';
import { readApi } from '../session/api.ts';
import { useAnswer } from '../session/use-api.ts';
import { ConversationContext } from './context.ts';

const PAUSE_MS = 1500;
/** People and other conversations change files too, with no event here. */
const QUIET_PAUSE_MS = 5000;

/** A delay that lets what the user is waiting for be answered first. */
export const AFTER_FIRST_MS = 250;

const isRunningSomething = (state?: TeamState): boolean =>
  Boolean(state?.agents.some(({ jobs, calls }) => jobs.length > 0 || calls.some((call) => call.startedAt)));

/** What a route of the open conversation gives, kept up to date while the page is in sight. */
export function useFresh<Body>(route: string, read: (path: string) => Promise<Body> = readApi, delayMs = 0) {
  const live = use(ConversationContext);
  const path = `conversations/${live.id}/${route}`;

  function staleness(): () => boolean {
    const [seq, askedAt] = [live.state?.seq, performance.now()];
    return () =>
      !document.hidden &&
      (live.state?.seq !== seq || isRunningSomething(live.state) || performance.now() - askedAt > QUIET_PAUSE_MS);
  }
  return useAnswer(path, { read: () => read(path), delayMs, refresh: { everyMs: PAUSE_MS, staleness } });
}
