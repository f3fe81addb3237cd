import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { messageOf } from '../../shared/util/text.ts';
import { readApi } from '../session/api.ts';
import type { Answer } from '../session/use-api.ts';

const EVERY_MS = 2000;

/** What a GET of `path` gives, read again for as long as the page is in view, because other programs write these files too. */
export function useWatched<Body>(path: string | undefined) {
  const [answer, setAnswer] = useState<Answer<Body>>({});
  // Requests are numbered, so that a slow answer cannot undo a later one, or a save.
  const numbers = useRef({ asked: 0, taken: 0 }).current;

  function take(number: number, next: Answer<Body>): void {
    if (number < numbers.taken) return;
    numbers.taken = number;
    // After a failure the last body stays, so that a lost connection does not take the editor away.
    setAnswer((last) => ((last.body && !next.body) || JSON.stringify(last) === JSON.stringify(next) ? last : next));
  }

  async function reload(): Promise<void> {
    if (!path) return;
    const number = ++numbers.asked;
    await readApi<Body>(path).then(
      (body) => take(number, { body }),
      (error) => take(number, { error: messageOf(error) }),
    );
  }

  const look = useEffectEvent(reload);
  useEffect(() => {
    let timer: number | undefined;
    let isWanted = true;
    async function watch(): Promise<void> {
      await look();
      if (isWanted) timer = window.setTimeout(whenInView, EVERY_MS);
    }
    // A hidden tab draws no frames.
    const whenInView = () => requestAnimationFrame(() => isWanted && watch());
    void watch();
    return () => {
      isWanted = false;
      clearTimeout(timer);
      numbers.taken = ++numbers.asked;
      setAnswer({});
    };
  }, [path]);

  return { ...answer, reload, replace: (body: Body) => take(++numbers.asked, { body }) };
}
