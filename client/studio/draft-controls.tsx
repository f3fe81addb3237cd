import { TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { Fold } from '../ui/fold.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { keepDraft } from './drafts.ts';

/** Says that a file has changed under its draft. */
export function Outdated({ current, onKeep }: { current: string; onKeep(): void }) {
  return (
    <div className="shrink-0 border-b p-3">
      <Banner icon={TriangleAlert} tone="warn">
        <p>This file has changed since you began to edit it.</p>
        <Fold title="Show it as it is now">
          <textarea readOnly aria-label="The file as it is now" value={current} className="field code h-40" />
        </Fold>
        <Button className="mt-1.5" onClick={onKeep}>
          Keep my text
        </Button>
      </Banner>
    </div>
  );
}

export function Discard({ file }: { file: string }) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button look="quiet" onClick={() => setAsking(true)}>
        Discard
      </Button>
      {asking && (
        <Confirm
          title="Discard your text?"
          verb="Discard for good"
          onConfirm={async () => keepDraft(file)}
          onClose={() => setAsking(false)}
        >
          <p>What you have not saved is erased.</p>
        </Confirm>
      )}
    </>
  );
}
