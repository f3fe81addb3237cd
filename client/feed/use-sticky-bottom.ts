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
    const measure = () => ({ top: view.scrollTop, height: view.clientHeight, content: view.scrollHeight });
    let last = { top: 0, height: 0, content: 0 };
    const onScroll = () => {
      const now = measure();
      // When sizes change, the browser and the virtual list move `top` too, and that is not the user scrolling up.
      const resized = now.height !== last.height || now.content !== last.content;
      if (now.top < last.top - 1 && !resized) setSticks(false);
      else if (now.top > last.top && now.content - now.top - now.height < NEAR_PX) setSticks(true);
      last = now;
    };
    // One notch of a wheel may fall in the very frame in which new text arrives.
    const onWheel = ({ deltaX, deltaY }: WheelEvent) => {
      if (-deltaY > Math.abs(deltaX) && view.scrollTop > 0) setSticks(false);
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
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    view.addEventListener('scroll', onScroll, options);
    view.addEventListener('wheel', onWheel, options);
    // In mid-edit a field can be a line shorter for an instant. That pulls the view up, and no observer hears of it.
    addEventListener('input', follow, options);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [scroller, setSticks]);

  const release = useCallback(() => setSticks(false), [setSticks]);
  const stick = useCallback(() => {
    setSticks(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller, setSticks]);
  return { atBottom, stick, release };
}
