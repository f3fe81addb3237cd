import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

interface Props {
  title: ReactNode;
  /** Whether it is open until the user chooses. */
  startsOpen?: boolean;
  children: ReactNode;
}

/** One quiet line that opens to show more. */
export function Fold({ title, startsOpen = false, children }: Props) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? startsOpen;
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="flex max-w-full items-center gap-1.5 rounded py-0.5 text-left text-sm text-muted hover:text-ink [&_svg]:size-3.5"
      >
        {title}
        <ChevronRight className={`opacity-60 transition-transform ${open ? 'rotate-90' : ''}`} />
      </button>
      {open && <div className="mt-1 mb-1.5">{children}</div>}
    </div>
  );
}
