import { useCallback, useEffect, useState } from 'react';
import { messageOf } from '../../shared/text.ts';
import { readApi } from './api.ts';

/** What a GET of `path` gives. The last answer stays until the next one comes. */
export function useApi<Body>(path: string | undefined, delayMs = 0) {
  const [answer, setAnswer] = useState<{ body?: Body; error?: string }>({});
  // Each change of this asks again.
  const [asked, setAsked] = useState(0);
  useEffect(() => {
    if (!path) return setAnswer({});
    let wanted = true;
    const timer = setTimeout(async () => {
      const next = await readApi<Body>(path).then(
        (body) => ({ body }),
        (error) => ({ error: messageOf(error) }),
      );
      if (wanted) setAnswer(next);
    }, delayMs);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [path, delayMs, asked]);
  const reload = useCallback(() => setAsked((count) => count + 1), []);
  return { ...answer, reload, replace: (body: Body) => setAnswer({ body }) };
}
