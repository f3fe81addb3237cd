import { useCallback, useEffect, useState } from 'react';
import { messageOf } from '../../shared/text.ts';
import { readApi } from './api.ts';

export interface Answer<Body> {
  body?: Body;
  error?: string;
}

export const answerTo = <Body>(...request: Parameters<typeof readApi>): Promise<Answer<Body>> =>
  readApi<Body>(...request).then(
    (body) => ({ body }),
    (error) => ({ error: messageOf(error) }),
  );

/** What a GET of `path` gives, or with `question` a POST that changes nothing. The last answer stays until the next one comes. */
export function useApi<Body>(path: string | undefined, delayMs = 0, question?: object) {
  const [answer, setAnswer] = useState<Answer<Body>>({});
  // Each change of this asks again.
  const [asked, setAsked] = useState(0);
  useEffect(() => {
    if (!path) return setAnswer({});
    let wanted = true;
    const timer = setTimeout(async () => {
      const next = await answerTo<Body>(path, question ? 'POST' : 'GET', question);
      if (wanted) setAnswer(next);
    }, delayMs);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [path, delayMs, asked, JSON.stringify(question)]);
  const reload = useCallback(() => setAsked((count) => count + 1), []);
  return { ...answer, reload, replace: (body: Body) => setAnswer({ body }) };
}

/** What a route says of something that is being typed, asked whenever the typing pauses. */
export const useAnswerTo = <Body>(path: string | undefined, question: object): Answer<Body> =>
  useApi(path, 250, question);
