import { use, useEffect, useState } from 'react';
import { type Answer, answerTo } from '../session/use-api.ts';
import { ConversationContext } from './context.ts';

const PAUSE_MS = 1500;

/** What a route of the open conversation gives, read again for as long as events come or commands run. */
export function useFresh<Body>(route: string): Answer<Body> {
  const live = use(ConversationContext);
  const [answer, setAnswer] = useState<Answer<Body>>({});
  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout>;
    let readAt: number | undefined;
    async function refresh(): Promise<void> {
      const { state } = live;
      if (state?.seq !== readAt || state?.agents.some(({ jobs }) => jobs.length > 0)) {
        readAt = state?.seq;
        const next = await answerTo<Body>(`conversations/${live.id}/${route}`);
        if (wanted) setAnswer(next);
      }
      if (wanted) timer = setTimeout(refresh, PAUSE_MS);
    }
    void refresh();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [live, route]);
  return answer;
}
