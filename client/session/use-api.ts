import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react';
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

/** Asks, and goes on asking while a failure may pass or the answer goes stale. Only its latest request counts. */
function keepAsking<Body>({ read, delayMs = 0, refresh }: Asking<Body>, show: (answer: Answer<Body>) => void) {
  let latest = 0;
  let timer: number | undefined;
  let body: Body | undefined;

  function stop(): number {
    clearTimeout(timer);
    return ++latest;
  }

  async function ask(waitMs = delayMs, retryMs = FIRST_RETRY_MS): Promise<void> {
    const request = stop();
    await new Promise((resolve) => setTimeout(resolve, waitMs));
    if (request !== latest) return;
    const isStale = refresh?.staleness();
    try {
      const answer = await read();
      if (request === latest) take(answer, isStale);
    } catch (error) {
      if (request !== latest) return;
      // A body that breaks off halfway is no refusal.
      const mayPass = !(error instanceof Refusal) || PASSING.includes(error.code);
      // The body outlasts a restart of the server, and so does a form that is open on it.
      if (!mayPass) body = undefined;
      show({ body, error: messageOf(error) });
      if (mayPass) void ask(retryMs, Math.min(retryMs * 2, LONGEST_RETRY_MS));
      else askWhen(isStale);
    }
  }
  function take(answer: Body, isStale = refresh?.staleness()): void {
    stop();
    body = answer;
    show({ body });
    askWhen(isStale);
  }
  function askWhen(isStale?: () => boolean): void {
    if (isStale) timer = window.setTimeout(() => (isStale() ? ask(0) : askWhen(isStale)), refresh?.everyMs);
  }
  return { ask, take, stop };
}

/** What `read` gives, asked whenever `key` changes. The last answer stays until the next one comes. */
export function useAnswer<Body>(key: string | undefined, asking: Asking<Body>) {
  const [answer, setAnswer] = useState<Answer<Body>>({});
  const asker = useRef<ReturnType<typeof keepAsking<Body>>>(undefined);
  useEffect(() => {
    if (!key) return setAnswer({});
    const started = keepAsking(asking, setAnswer);
    asker.current = started;
    void started.ask();
    return () => {
      started.stop();
      asker.current = undefined;
    };
  }, [key, asking.delayMs]);
  const reload = useCallback(async (): Promise<void> => asker.current?.ask(), []);
  return { ...answer, reload, replace: (body: Body): void => asker.current?.take(body) };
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

const WATCH_MS = 2000;

export const whileInView = (everyMs: number) => ({ everyMs, staleness: () => () => !document.hidden });

/** What a GET of `path` gives, read again while the page is in view, because other people and programs change it too. */
export const useWatched = <Body>(path: string | undefined) =>
  useAnswer(path, { read: () => readApi<Body>(path ?? ''), refresh: whileInView(WATCH_MS) });

/** For what is not worth watching, but that the user may have changed in another window. */
export function useOnReturn(look: () => unknown): void {
  const onFocus = useEffectEvent(look);
  useEffect(() => {
    const listener = () => onFocus();
    addEventListener('focus', listener);
    return () => removeEventListener('focus', listener);
  }, []);
}
