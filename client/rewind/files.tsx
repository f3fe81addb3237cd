import { useState } from 'react';
import type { FileChange } from '../../shared/api/changes.ts';
import { FileDiffView } from '../changes/file-diff.tsx';
import { FileLine } from '../changes/file-line.tsx';
import { Button } from '../ui/button.tsx';

const LISTED = 200;
const EFFECTS = { added: 'Remove', changed: 'Revert', deleted: 'Restore' };

const OPPOSITES = { added: 'deleted', changed: 'changed', deleted: 'added' } as const;

/** The change that takes this one back. */
const reversed = ({ kind, lines, ...file }: FileChange): FileChange => ({
  ...file,
  kind: OPPOSITES[kind],
  lines: lines && { added: lines.removed, removed: lines.added },
});

interface FilesProps {
  title: string;
  files: FileChange[];
  seq: number;
  overwrite?: string[];
  onChoose?(path: string, chosen: boolean): void;
}

/** What a rewind to `seq` would do to these files. With `onChoose`, the user picks those that go back. */
export function Files({ title, files, seq, overwrite, onChoose }: FilesProps) {
  const [open, setOpen] = useState<string>();
  const [listed, setListed] = useState(LISTED);
  if (files.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3 className="mb-1.5 text-xs font-medium text-muted">{title}</h3>
      <ul className="max-h-64 divide-y overflow-y-auto rounded-lg border">
        {files.slice(0, listed).map((file) => (
          <li key={file.path}>
            <div className="flex min-h-8 items-center gap-3 px-2.5">
              <button
                type="button"
                aria-expanded={open === file.path}
                onClick={() => setOpen(open === file.path ? undefined : file.path)}
                className="flex min-w-0 flex-1 self-stretch items-center gap-2"
              >
                <FileLine file={reversed(file)} />
              </button>
              {onChoose ? (
                <label className="flex shrink-0 items-center gap-1.5 text-xs font-medium">
                  <input
                    type="checkbox"
                    aria-label={`${EFFECTS[file.kind]} ${file.path}`}
                    checked={overwrite?.includes(file.path)}
                    onChange={(event) => onChoose(file.path, event.target.checked)}
                  />
                  {EFFECTS[file.kind]}
                </label>
              ) : (
                <span className="w-12 text-right text-xs text-muted">
                  {file.contested ? 'Keep' : EFFECTS[file.kind]}
                </span>
              )}
            </div>
            {open === file.path && (
              <>
                <p className="px-2.5 pb-1 text-xs text-muted">The change to take back:</p>
                <FileDiffView path={file.path} seq={seq} />
              </>
            )}
          </li>
        ))}
      </ul>
      {files.length > listed && (
        <Button look="quiet" onClick={() => setListed(listed + LISTED)}>
          {files.length - listed} more
        </Button>
      )}
    </section>
  );
}
