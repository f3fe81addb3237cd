import type { ReactNode } from 'react';

export function ComposerFrame({ error, children }: { error?: string; children: ReactNode }) {
  return (
    <div className="relative rounded-xl border bg-raised shadow-xs transition-colors has-[textarea:focus]:border-accent/55">
      {children}
      {error && (
        <p role="alert" className="border-t px-3.5 py-2 text-sm text-bad">
          {error}
        </p>
      )}
    </div>
  );
}
