import type { ReactNode } from 'react';

/** A titled card of rows. It takes the focus when a row that had it is removed. */
export function Group(props: { title: string; about?: ReactNode; action?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={props.title} tabIndex={-1} className="outline-none">
      <header className="mb-2.5 flex items-end gap-4">
        <div className="min-w-0 flex-1">
          <h3 className="font-medium">{props.title}</h3>
          {props.about && <p className="text-sm text-muted">{props.about}</p>}
        </div>
        {props.action}
      </header>
      <div className="divide-y rounded-xl border bg-raised text-sm *:px-4 *:py-3">{props.children}</div>
    </section>
  );
}
