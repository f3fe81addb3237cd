import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from 'react';

const NEAR_PX = 24;

/** Keeps a scroller at its end as its content grows, from when the user gets there until they scroll up. */
export function useStickyBottom(scroller: RefObject<HTMLElement | null>) {
  const sticks = useRef(true);
  const [atBottom, setAtBottom] = useState(true);
  const setSticks = useCallback((value: boolean) => {
    sticks.current = value;
    setAtBottom(value);
  }, []);

  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view) return;
    let last = { top: 0, gap: 0 };
    const measure = () => ({ top: view.scrollTop, gap: view.scrollHeight - view.scrollTop - view.clientHeight });
    const onScroll = () => {
      const now = measure();
      // Content that shrinks also lowers `top`, but only the user moves away from the end by doing so.
      if (now.top < last.top && now.gap > last.gap + 1) setSticks(false);
      else if (now.top > last.top && now.gap < NEAR_PX) setSticks(true);
      last = now;
    };
    const observer = new ResizeObserver(() => {
      if (sticks.current) {
        view.scrollTop = view.scrollHeight;
        // A virtual list corrects for resized rows from the last offset that it heard of. Were that a frame old, it
        // would scroll back there, which looks like the user.
        view.dispatchEvent(new Event('scroll'));
      }
      last = measure();
    });
    for (const element of [view, ...Array.from(view.children)]) observer.observe(element);
    view.addEventListener('scroll', onScroll);
    return () => {
      observer.disconnect();
      view.removeEventListener('scroll', onScroll);
    };
  }, [scroller, setSticks]);

  const release = useCallback(() => setSticks(false), [setSticks]);
  const stick = useCallback(() => {
    setSticks(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller, setSticks]);
  return { atBottom, stick, release };
}
