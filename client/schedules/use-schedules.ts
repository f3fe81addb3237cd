import { useEffect } from 'react';
import type { Schedule } from '../../shared/api/schedules.ts';
import { readApi } from '../session/api.ts';
import { session } from '../session/session.ts';
import { useAnswer, whileInView } from '../session/use-api.ts';
import { createStore } from '../ui/store.ts';

/** A run that cannot start has no conversation to tell of it. */
const POLL_MS = 60_000;
const POLL_IN_VIEW_MS = 3000;
const SETTLE_MS = 50;

const edits = createStore({ count: 0 });
const reloadAll = (): void => edits.set({ count: edits.get().count + 1 });

/** A schedule whose webhook has just got its secret, which the server never gives again. */
export const newSecrets = createStore<{ schedule?: Schedule }>({});

/** Makes a change at `/api/schedules` or below, and has everything that shows schedules follow. */
export async function changeSchedules(below: string, method = 'POST', body?: object): Promise<void> {
  const schedule = await readApi<Schedule>(`schedules${below}`, method, body).finally(reloadAll);
  if (schedule.secret) newSecrets.set({ schedule });
}

/** What a GET there gives. A run is a conversation, so it is asked again whenever one of those changes its state. */
export function useSchedules<Body>(below = '') {
  const route = `schedules${below}`;
  const { body, error, reload } = useAnswer(route, {
    read: () => readApi<Body>(route),
    delayMs: SETTLE_MS,
    refresh: whileInView(POLL_MS),
  });
  const conversations = session.use('conversations');
  const count = edits.use('count');
  useEffect(() => void reload(), [reload, conversations, count]);
  return { body, error };
}

/** For the page of schedules, on which someone may be waiting for a delivery to show. */
export function useCloseWatch(): void {
  useEffect(() => {
    const timer = setInterval(() => document.hidden || session.get().offline || reloadAll(), POLL_IN_VIEW_MS);
    return () => clearInterval(timer);
  }, []);
}
