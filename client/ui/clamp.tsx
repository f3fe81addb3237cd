import { type ReactNode, useCallback, useState } from 'react';

const LIMIT_PX = 168;

/** Keeps long content to a few lines until asked. With `tail` it shows the end, where new text arrives. */
export function Clamp({ tail = false, children }: { tail?: boolean; children: ReactNode }) {
  const [long, setLong] = useState(false);
  const [open, setOpen] = useState(false);
  const measure = useCallback((content: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setLong(content.offsetHeight > LIMIT_PX));
    setLong(content.offsetHeight > LIMIT_PX);
    observer.observe(content);
    return () => observer.disconnect();
  }, []);
  const fade = tail ? 'mask-t-from-80%' : 'mask-b-from-80%';
  return (
    <div>
      <div
        style={{ maxHeight: open ? undefined : LIMIT_PX }}
        className={`flex flex-col overflow-clip ${tail ? 'justify-end' : ''} ${long && !open ? fade : ''}`}
      >
        <div ref={measure} className="shrink-0">
          {children}
        </div>
      </div>
      {long && (
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="rounded font-sans text-xs font-medium text-muted hover:text-ink"
        >
          {open ? 'Show less' : 'Show all'}
        </button>
      )}
    </div>
  );
}
