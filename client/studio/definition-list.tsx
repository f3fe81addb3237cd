import { Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { VList } from 'virtua';
import { Blank } from '../ui/empty.tsx';
import { ErrorText } from '../ui/field.tsx';
import type { Definitions, Entry } from './definitions.ts';
import { FileRow } from './file-parts.tsx';

const SOURCES = { user: 'Yours', workspace: 'Workspace' };

const sourceOf = ({ place }: Entry): string => (place ? SOURCES[place] : 'Provided');

interface Props {
  definitions: Definitions;
  current: string;
  onOpen(file: string): void;
  /** Buttons beside the search. */
  children: ReactNode;
}

export function DefinitionList({ definitions: { kind, entries, error }, current, onOpen, children }: Props) {
  const [query, setQuery] = useState('');
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const found = entries?.filter((entry) =>
    words.every((word) =>
      `${entry.name} ${entry.about} ${entry.state} ${sourceOf(entry)}`.toLowerCase().includes(word),
    ),
  );
  return (
    <>
      <div className="flex h-12 shrink-0 items-center gap-1.5 px-2">
        <div className="relative min-w-0 flex-1">
          <Search className="pointer-events-none absolute top-1/2 left-2 -translate-y-1/2 text-muted" />
          <input
            type="search"
            aria-label={`Search ${kind}s`}
            placeholder={`Search ${kind}s`}
            value={query}
            onChange={({ target }) => setQuery(target.value)}
            onKeyDown={({ key }) => key === 'Enter' && found?.[0] && onOpen(found[0].file)}
            className="field h-8 pl-8 text-sm pointer-coarse:text-[1rem]"
          />
        </div>
        {children}
      </div>
      <div className="px-4 pb-2 wrap-anywhere empty:hidden">
        <ErrorText>{error}</ErrorText>
      </div>
      <nav aria-label="Files" className="min-h-0 flex-1">
        {found?.length ? (
          <VList key={query} data={found} className="px-2 pb-2">
            {(entry) => (
              <FileRow
                key={entry.file}
                file={entry.file}
                name={entry.name}
                about={entry.about}
                isOpen={entry.file === current}
                onOpen={onOpen}
              >
                <Standing entry={entry} />
              </FileRow>
            )}
          </VList>
        ) : (
          !error && <Blank>{found && `No ${kind} matches.`}</Blank>
        )}
      </nav>
    </>
  );
}

/** Why a file is not in effect, or else where it comes from. */
function Standing({ entry }: { entry: Entry }) {
  if (entry.state === 'refused') return <span className="text-xs font-medium text-bad">Refused</span>;
  if (entry.state === 'shadowed') return <span className="text-xs font-medium text-warn">Shadowed</span>;
  if (entry.state === 'held') return <span className="text-xs font-medium text-warn">Needs trust</span>;
  if (entry.state === 'disabled') return <span className="text-xs font-medium text-warn">Disabled</span>;
  return <span className="text-xs text-muted">{sourceOf(entry)}</span>;
}
