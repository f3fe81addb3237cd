import { useCallback, useEffect, useState } from 'react';
import { type ErrorCode, Refusal } from '../../shared/protocol/refusal.ts';
import { messageOf } from '../../shared/util/text.ts';
import { readApi } from './api.ts';

/** The refusals that may pass by themselves. */
const PASSING: readonly ErrorCode[] = ['disconnected', 'internal', 'storage', 'rate_limited'];
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 10_000;

export interface Answer<Body> {
  body?: Body;
  error?: string;
}

interface Asking<Body> {
  read(): Promise<Body>;
  delayMs?: number;
  /** Called as each request starts. Gives a test of whether its answer is out of date, which is made every `everyMs`. */
  refresh?: { everyMs: number; staleness(): () => boolean };
}

/**
 * What `read` gives, asked whenever `key` changes, and again after a failure that may pass.
 * The last answer stays until the next one comes.
 */
export function useAnswer<Body>(key: string | undefined, { read, delayMs = 0, refresh }: Asking<Body>) {
  const [answer, setAnswer] = useState<Answer<Body>>({});
  // Each change of this asks again.
  const [asked, setAsked] = useState(0);
  useEffect(() => {
    if (!key) return setAnswer({});
    let wanted = true;
    let isAnswered = false;
    let timer = setTimeout(() => ask(FIRST_RETRY_MS), delayMs);

    async function ask(retryMs: number): Promise<void> {
      const isStale = refresh?.staleness();
      const [next, mayPass] = await read().then(
        (body) => [{ body }, false] as const,
        // A body that breaks off halfway is no refusal.
        (error) => [{ error: messageOf(error) }, !(error instanceof Refusal) || PASSING.includes(error.code)] as const,
      );
      if (!wanted) return;
      // What is kept fresh outlasts a restart of the server, and so does a form that is open on it.
      setAnswer(({ body }) => (mayPass && refresh && isAnswered ? { body, ...next } : next));
      isAnswered ||= 'body' in next;
      if (mayPass) timer = setTimeout(() => ask(Math.min(retryMs * 2, LONGEST_RETRY_MS)), retryMs);
      else if (isStale) askWhen(isStale);
    }
    function askWhen(isStale: () => boolean): void {
      timer = setTimeout(() => (isStale() ? ask(FIRST_RETRY_MS) : askWhen(isStale)), refresh?.everyMs);
    }
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key, delayMs, asked]);
  const reload = useCallback(() => setAsked((count) => count + 1), []);
  return { ...answer, reload, replace: (body: Body) => setAnswer({ body }) };
}

/** What a GET of `path` gives, or with `question` a POST that changes nothing. */
export const useApi = <Body>(path: string | undefined, delayMs = 0, question?: object) =>
  useAnswer(path && `${path} ${JSON.stringify(question)}`, {
    read: () => readApi<Body>(path ?? '', question ? 'POST' : 'GET', question),
    delayMs,
  });

/** What a route says of something that is being typed, asked whenever the typing pauses. */
export const useAnswerTo = <Body>(path: string | undefined, question: object): Answer<Body> =>
  useApi(path, 250, question);
