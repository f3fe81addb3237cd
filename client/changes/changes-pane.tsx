import { Users } from 'lucide-react';
import { use } from 'react';
import { VList } from 'virtua';
import type { Changes } from '../../shared/api/changes.ts';
import { ConversationContext } from '../conversation/context.ts';
import { useFresh } from '../conversation/use-fresh.ts';
import { Blank } from '../ui/empty.tsx';
import { counted } from '../ui/format.ts';
import { FileLine, LineCounts } from './file-line.tsx';

const CONTESTED = 'Someone else may have changed it';
const BEFORE_COPY = 'Whatever changed before this conversation was forked or imported.';

export default function ChangesPane() {
  const live = use(ConversationContext);
  const { body, error } = useFresh<Changes>('changes');
  if (!body) return <Blank error={error} />;
  const { files } = body;
  const unlisted = [...(live.state?.copiedAt ? [BEFORE_COPY] : []), ...(body.unlisted ?? [])];
  if (files.length === 0 && unlisted.length > 0) return <Unlisted sentences={unlisted} />;
  if (files.length === 0)
    return (
      <Blank>
        No file has changed. What the team adds, edits or deletes appears here, except what commands do inside ignored
        folders.
      </Blank>
    );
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
            {file.contested && (
              <span title={CONTESTED}>
                <Users role="img" aria-label={CONTESTED} className="size-3.5 text-warn" />
              </span>
            )}
          </button>
        )}
      </VList>
      {unlisted.length > 0 && <Unlisted sentences={unlisted} />}
    </section>
  );
}

const Unlisted = ({ sentences }: { sentences: string[] }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
  <section aria-label="Not listed" tabIndex={0} className="max-h-48 shrink-0 overflow-y-auto px-2.5 py-2 text-xs">
    <h3 className="font-medium">Not listed</h3>
    {sentences.map((sentence) => (
      <p key={sentence} className="mt-1 wrap-anywhere text-muted">
        {sentence}
      </p>
    ))}
  </section>
);
