import { useEffect, useState } from 'react';
import { messageOf } from '../../shared/text.ts';
import { readApi } from './api.ts';

/** What a GET of `path` gives. The last answer stays until the next one comes. */
export function useApi<Body>(path: string | undefined, delayMs = 0): { body?: Body; error?: string } {
  const [answer, setAnswer] = useState<{ body?: Body; error?: string }>({});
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
  }, [path, delayMs]);
  return answer;
}
