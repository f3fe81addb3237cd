import { type RefObject, useEffect } from 'react';

/** Marks these words wherever they show under `root`, as rows come and go, and leaves the elements as they are. */
export function useFoundWords(root: RefObject<HTMLElement | null>, words: string): void {
  useEffect(() => {
    const view = root.current;
    if (!view || !words) return;
    const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' ', '|'), 'gi');
    const paint = () => {
      const found = new Highlight();
      const walker = document.createTreeWalker(view, NodeFilter.SHOW_TEXT);
      for (let node = walker.nextNode(); node; node = walker.nextNode())
        for (const { 0: word, index } of node.nodeValue?.matchAll(pattern) ?? [])
          found.add(
            new StaticRange({
              startContainer: node,
              startOffset: index,
              endContainer: node,
              endOffset: index + word.length,
            }),
          );
      CSS.highlights.set('found', found);
    };
    const observer = new MutationObserver(paint);
    observer.observe(view, { childList: true, subtree: true });
    paint();
    return () => {
      observer.disconnect();
      CSS.highlights.delete('found');
    };
  }, [root, words]);
}
