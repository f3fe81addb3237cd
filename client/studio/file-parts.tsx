// What the studio's lists and pages of files have in common.
import { ChevronLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../ui/button.tsx';
import { drafts } from './drafts.ts';

interface RowProps {
  file: string;
  name: string;
  about: string;
  isOpen: boolean;
  onOpen(file: string): void;
  /** What stands beside its name while it has no draft. */
  children: ReactNode;
}

export function FileRow({ file, name, about, isOpen, onOpen, children }: RowProps) {
  const hasDraft = file in drafts.use('byFile');
  return (
    <button
      type="button"
      aria-current={isOpen || undefined}
      onClick={() => onOpen(file)}
      className="mb-px block w-full rounded-lg px-2.5 py-2 text-left hover:bg-wash aria-[current]:bg-wash"
    >
      <span className="flex h-5 items-center gap-2">
        <span className="flex-1 truncate text-sm font-medium">{name}</span>
        {hasDraft ? <span className="text-xs font-medium text-accent">Unsaved</span> : children}
      </span>
      <span className="mt-0.5 block truncate text-xs text-muted">{about}</span>
    </button>
  );
}

/** The keyboard follows to a file that opens, past the rest of the list, unless the user is typing somewhere. */
function takeFocus(heading: HTMLElement | null): void {
  if (!document.activeElement?.matches('input, textarea')) heading?.focus();
}

export const FileHeading = ({ name, path, onBack }: { name: string; path: string; onBack(): void }) => (
  <>
    <IconButton icon={ChevronLeft} label="Back to the list" className="lg:hidden" onClick={onBack} />
    <div className="min-w-0 flex-1">
      <h2
        ref={takeFocus}
        tabIndex={-1}
        className="truncate text-lg leading-6 font-semibold tracking-tight outline-none"
      >
        {name}
      </h2>
      {/* The end of a path says the most, so its start is what gets cut. */}
      <p dir="rtl" title={path} className="truncate text-left text-xs text-muted">
        <bdi dir="ltr">{path}</bdi>
      </p>
    </div>
  </>
);
