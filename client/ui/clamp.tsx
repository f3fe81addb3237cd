import { type ReactNode, useCallback, useState } from 'react';

interface Props {
  /** In pixels. */
  height?: number;
  tail?: boolean;
  children: ReactNode;
}

/** Keeps long content to a few lines until asked. With `tail` it shows the end, where new text arrives. */
export function Clamp({ height = 168, tail = false, children }: Props) {
  const [long, setLong] = useState(false);
  const [open, setOpen] = useState(false);
  const measure = useCallback(
    (content: HTMLDivElement) => {
      const observer = new ResizeObserver(() => setLong(content.offsetHeight > height));
      setLong(content.offsetHeight > height);
      observer.observe(content);
      return () => observer.disconnect();
    },
    [height],
  );
  const fade = tail ? 'mask-t-from-80%' : 'mask-b-from-80%';
  return (
    <div>
      <div
        style={{ maxHeight: open ? undefined : height }}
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
