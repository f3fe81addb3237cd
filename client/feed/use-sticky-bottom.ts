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
    const measure = () => ({
      top: view.scrollTop,
      height: view.clientHeight,
      gap: view.scrollHeight - view.scrollTop - view.clientHeight,
    });
    let last = { top: 0, height: 0, gap: 0 };
    const onScroll = () => {
      const now = measure();
      // Content that shrinks and a view that grows also lower `top`, and neither is the user scrolling up.
      if (now.top < last.top && now.gap > last.gap + 1 && now.height === last.height) setSticks(false);
      else if (now.top > last.top && now.gap < NEAR_PX) setSticks(true);
      last = now;
    };
    const follow = () => {
      if (sticks.current) {
        view.scrollTop = view.scrollHeight;
        // A virtual list corrects for resized rows from the last offset that it heard of. Were that a frame old, it
        // would scroll back there, which looks like the user.
        view.dispatchEvent(new Event('scroll'));
      }
      last = measure();
    };
    const observer = new ResizeObserver(follow);
    for (const element of [view, ...Array.from(view.children)]) observer.observe(element);
    view.addEventListener('scroll', onScroll);
    // In mid-edit a field can be a line shorter for an instant. That pulls the view up, and no observer hears of it.
    addEventListener('input', follow);
    return () => {
      observer.disconnect();
      view.removeEventListener('scroll', onScroll);
      removeEventListener('input', follow);
    };
  }, [scroller, setSticks]);

  const release = useCallback(() => setSticks(false), [setSticks]);
  const stick = useCallback(() => {
    setSticks(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller, setSticks]);
  return { atBottom, stick, release };
}
