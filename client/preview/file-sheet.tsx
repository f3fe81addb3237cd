import { Download } from 'lucide-react';
import { use, useState } from 'react';
import type { FileChange } from '../../shared/api/changes.ts';
import { whyNotAttend } from '../../shared/protocol/rights.ts';
import { ReviewDiff } from '../changes/review-diff.tsx';
import { SendComments } from '../changes/send-comments.tsx';
import { ConversationContext, useMay } from '../conversation/context.ts';
import { download, fileRoute } from '../session/api.ts';
import { IconButton } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { folderName } from '../ui/format.ts';
import { Sheet } from '../ui/sheet.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { FileContent, hasLook } from './file-content.tsx';
import { isRedacted, RedactionNotice } from './redaction.tsx';

type View = 'diff' | 'preview' | 'source';

interface Props {
  path: string;
  /** How the team changed it, if it did. */
  kind?: FileChange['kind'];
  /** The line to go to. */
  line?: number;
}

/** A workspace file. */
export default function FileSheet({ path, kind, line }: Props) {
  const live = use(ConversationContext);
  const readable = useMay(whyNotAttend) && kind !== 'deleted';
  const views: [View, string][] = [];
  if (kind) views.push(['diff', 'Diff']);
  if (readable) views.push(['preview', 'Preview']);
  if (readable && hasLook(path)) views.push(['source', 'Source']);
  const content = line && hasLook(path) ? 'source' : 'preview';
  const [view, setView] = useState<View>(kind && (kind !== 'added' || !readable) ? 'diff' : content);
  const [redacted, setRedacted] = useState(false);
  const save = async () => setRedacted(isRedacted(await download(fileRoute(live.id, path), folderName(path))));
  const heading = (
    <>
      <h2 title={path} className="min-w-0 flex-1 truncate font-medium">
        <span className="font-normal text-muted max-sm:hidden">{path.slice(0, path.lastIndexOf('/') + 1)}</span>
        {path.slice(path.lastIndexOf('/') + 1)}
      </h2>
      {views.length > 1 && <Tabs<View> label="View" value={view} tabs={views} onChange={setView} />}
      {readable && <IconButton icon={Download} label="Download" onClick={() => attempt(save())} />}
    </>
  );
  return (
    <Sheet label={path} heading={heading} onClose={() => live.change({ previewed: undefined })}>
      {redacted && <RedactionNotice />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <section aria-label="Content" tabIndex={0} className="min-h-0 flex-1 overflow-y-auto outline-none">
        {view === 'diff' ? (
          <ReviewDiff path={path} />
        ) : (
          <FileContent path={path} line={line} source={view === 'source'} onRedacted={setRedacted} />
        )}
      </section>
      <footer className="shrink-0 border-t p-3 empty:hidden">{kind && <SendComments />}</footer>
    </Sheet>
  );
}
