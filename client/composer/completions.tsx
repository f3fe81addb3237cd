import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';

export interface Completion {
  label: string;
  hint?: string;
  icon: ReactNode;
  /** Tab completes it, and Enter may also act on it. */
  pick(key: 'Enter' | 'Tab'): void;
}

const reveal = (option: HTMLElement | null): void => void option?.scrollIntoView({ block: 'nearest' });

/** A list of what `text` may become. The focus stays in the field, which moves through it with the arrow keys. */
export function useCompletions(text: string, all: Completion[], side: 'above' | 'below' = 'above') {
  const id = useId();
  // The highlighted one, or -1 once Escape has closed the list. Typing starts again from the first.
  const [moved, setMoved] = useState({ text, to: 0 });
  if (moved.text !== text) setMoved({ text, to: 0 });
  const offered = moved.to < 0 ? [] : all;
  const active = Math.min(moved.to, offered.length - 1);
  const choice = offered[active];

  /** False if the key is not the list's. */
  function takeKey(event: KeyboardEvent): boolean {
    if (!choice || event.shiftKey || event.altKey) return false;
    const move = (to: number) => () => setMoved({ text, to });
    const action = {
      ArrowDown: move((active + 1) % offered.length),
      ArrowUp: move((active + offered.length - 1) % offered.length),
      Escape: move(-1),
      Enter: () => choice.pick('Enter'),
      Tab: () => choice.pick('Tab'),
    }[event.key];
    if (!action) return false;
    event.preventDefault();
    action();
    return true;
  }

  const list = choice && (
    <div
      id={id}
      role="listbox"
      aria-label="Suggestions"
      tabIndex={0}
      className={`absolute inset-x-0 ${side === 'above' ? 'bottom-full' : 'top-full'} z-10 my-1.5 max-h-[min(22rem,45dvh)] overflow-y-auto rounded-xl border bg-raised p-1 shadow-lg`}
    >
      {offered.map(({ label, hint, icon, pick }, index) => (
        <div
          key={`${label} ${hint}`}
          ref={index === active ? reveal : undefined}
          id={`${id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          onMouseDown={(event) => {
            event.preventDefault();
            pick('Enter');
          }}
          className="flex h-8 cursor-pointer items-center gap-2 rounded-lg pr-2 pl-1 text-sm hover:bg-wash aria-selected:bg-wash [&>svg]:m-1 [&>svg]:text-muted"
        >
          {icon}
          <span className="max-w-2/3 shrink-0 truncate font-medium">{label}</span>
          <span className="truncate text-muted">{hint}</span>
        </div>
      ))}
    </div>
  );
  return { list, takeKey, fieldProps: choice && { 'aria-controls': id, 'aria-activedescendant': `${id}-${active}` } };
}
