import { Users } from 'lucide-react';
import { VList } from 'virtua';
import type { FileChange } from '../../shared/api/changes.ts';
import { counted } from '../ui/format.ts';
import { FileLine, LineCounts } from './file-line.tsx';

const CONTESTED = 'Someone else may have changed it';

interface Props {
  label: string;
  files: FileChange[];
  /** The path of the one that is open. */
  current?: string;
  onChoose(file: FileChange): void;
}

export function FileList({ label, files, current, onChoose }: Props) {
  const total = (side: 'added' | 'removed') => files.reduce((sum, { lines }) => sum + (lines?.[side] ?? 0), 0);
  return (
    <section aria-label={label} className="flex h-full min-h-0 flex-col">
      <p className="flex h-8 shrink-0 items-center justify-between px-2.5 text-xs text-muted">
        {counted(files.length, 'file')}
        <LineCounts added={total('added')} removed={total('removed')} />
      </p>
      <VList data={files} itemSize={32} className="flex-1">
        {(file) => (
          <button
            key={file.path}
            type="button"
            aria-current={file.path === current || undefined}
            onClick={() => onChoose(file)}
            className="flex h-8 w-full items-center gap-2 rounded-md px-2.5 text-sm hover:bg-wash aria-[current]:bg-wash"
          >
            <FileLine file={file} />
            {file.contested && (
              <span title={CONTESTED}>
                <Users role="img" aria-label={CONTESTED} className="size-3.5 text-warn" />
              </span>
            )}
          </button>
        )}
      </VList>
    </section>
  );
}
