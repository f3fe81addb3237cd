import { GitPullRequestArrow } from 'lucide-react';
import { use, useState } from 'react';
import { createPortal } from 'react-dom';
import type { Changes } from '../../shared/api/changes.ts';
import { ConversationContext } from '../conversation/context.ts';
import { AFTER_FIRST_MS, useFresh } from '../conversation/use-fresh.ts';
import { readApi } from '../session/api.ts';
import { Button } from '../ui/button.tsx';
import { Blank } from '../ui/empty.tsx';
import { FileList } from './file-list.tsx';
import { Review } from './review.tsx';
import { askAhead } from './review-diff.tsx';

const BEFORE_COPY = 'Whatever changed before this conversation was forked or imported.';

export default function ChangesPane() {
  const live = use(ConversationContext);
  // Counting the lines of many files takes a while, so their names come first.
  const [isListed, setListed] = useState(false);
  const { body, error, reload } = useFresh<Changes>(
    `changes?review=true&counts=${isListed}`,
    readApi,
    isListed ? AFTER_FIRST_MS : 0,
  );
  if (body && !isListed) setListed(true);
  const [reviewing, setReviewing] = useState(false);
  const files = body?.files ?? [];
  const unlisted = [...(live.state?.copiedAt ? [BEFORE_COPY] : []), ...(body?.unlisted ?? [])];
  function review(): void {
    if (files[0]) askAhead(live.id, files[0].path);
    setReviewing(true);
  }
  return (
    <div className="flex h-full flex-col">
      {!body && <Blank error={error} />}
      {body && (files.length > 0 || live.state?.branch) && (
        <Button className="m-1" onClick={review}>
          <GitPullRequestArrow /> Review and ship
        </Button>
      )}
      {files.length > 0 && (
        <FileList
          label="Changed files"
          files={files}
          onChoose={({ path, kind }) => live.change({ previewed: { path, kind } })}
        />
      )}
      {body && files.length + unlisted.length === 0 && (
        <Blank>
          No file has changed. What the team adds, edits or deletes appears here, except what commands do inside ignored
          folders.
        </Blank>
      )}
      {body && unlisted.length > 0 && <Unlisted sentences={unlisted} />}
      {/* A narrow window hides the dock, and would hide a dialog inside it. */}
      {reviewing &&
        createPortal(
          <Review files={files} error={error} onChanged={reload} onClose={() => setReviewing(false)} />,
          document.body,
        )}
    </div>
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
