import { FileMinus, FilePen, FilePlus } from 'lucide-react';
import type { FileChange } from '../../shared/api/changes.ts';

const KINDS = {
  added: [FilePlus, 'text-good'],
  changed: [FilePen, 'text-muted'],
  deleted: [FileMinus, 'text-bad'],
} as const;

/** A file's name first, because that is what must survive a narrow column. */
export function FileLine({ file: { path, kind, lines } }: { file: FileChange }) {
  const [Icon, colour] = KINDS[kind];
  const slash = path.lastIndexOf('/');
  return (
    <>
      <Icon role="img" aria-label={kind} className={`size-3.5 ${colour}`} />
      <span title={path} className="min-w-0 flex-1 truncate text-left text-muted">
        <bdi className="text-ink">{path.slice(slash + 1)}</bdi>{' '}
        <bdi className="text-xs">{path.slice(0, Math.max(slash, 0))}</bdi>
      </span>
      {lines && <LineCounts {...lines} />}
    </>
  );
}

export const LineCounts = ({ added, removed }: { added: number; removed: number }) => (
  <span className="flex shrink-0 gap-1.5 text-xs tabular-nums">
    {added > 0 && <span className="text-good">+{added}</span>}
    {removed > 0 && <span className="text-bad">−{removed}</span>}
  </span>
);
