import { use } from 'react';
import { VList } from 'virtua';
import type { Changes } from '../../shared/api-changes.ts';
import { ConversationContext } from '../conversation/context.ts';
import { useFresh } from '../conversation/use-fresh.ts';
import { Blank } from '../ui/empty.tsx';
import { counted } from '../ui/format.ts';
import { FileLine, LineCounts } from './file-line.tsx';

export default function ChangesPane() {
  const live = use(ConversationContext);
  const { body, error } = useFresh<Changes>('changes');
  if (!body) return <Blank error={error} />;
  const { files } = body;
  if (files.length === 0) return <Blank>No file has changed. What the team adds, edits or deletes appears here.</Blank>;
  const total = (side: 'added' | 'removed') => files.reduce((sum, { lines }) => sum + (lines?.[side] ?? 0), 0);
  return (
    <section aria-label="Changed files" className="flex h-full flex-col">
      <p className="flex h-8 shrink-0 items-center justify-between px-2.5 text-xs text-muted">
        {counted(files.length, 'file')}
        <LineCounts added={total('added')} removed={total('removed')} />
      </p>
      <VList data={files} className="flex-1">
        {(file) => (
          <button
            key={file.path}
            type="button"
            onClick={() => live.change({ previewed: { path: file.path, kind: file.kind } })}
            className="flex h-8 w-full items-center gap-2 rounded-md px-2.5 text-sm hover:bg-wash"
          >
            <FileLine file={file} />
          </button>
        )}
      </VList>
    </section>
  );
}
