import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Spinner } from './marks.tsx';

/** Stands where there is nothing to show, and says what would be there. */
export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="mx-auto flex max-w-sm flex-col items-center gap-1.5 px-4 py-10 text-center">
      <span className="mb-1.5 grid size-10 place-items-center rounded-xl bg-wash text-muted">
        <Icon className="size-5" />
      </span>
      <p className="font-medium">{title}</p>
      <div className="max-w-full text-sm text-balance text-muted">{children}</div>
    </div>
  );
}

/** It appears only once the wait is long enough to notice. */
export const Loading = () => (
  <p
    role="status"
    className="m-auto flex items-center justify-center gap-2 p-10 text-sm text-muted transition-opacity delay-300 starting:opacity-0"
  >
    <Spinner /> Loading…
  </p>
);

/** What a pane says while it has nothing else to show. */
export const Blank = ({ error, children }: { error?: string; children?: ReactNode }) => (
  <p
    role={error ? 'alert' : 'status'}
    className={`px-6 py-10 text-center text-sm text-balance ${error ? 'text-bad' : 'text-muted'}`}
  >
    {error ?? children ?? 'Loading…'}
  </p>
);
