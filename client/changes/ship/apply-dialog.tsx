import { use, useState } from 'react';
import type { Applied } from '../../../shared/api/changes.ts';
import { ConversationContext } from '../../conversation/context.ts';
import { readApi } from '../../session/api.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ErrorText } from '../../ui/field.tsx';
import { counted } from '../../ui/format.ts';
import { useAction } from '../../ui/use-action.ts';

const isBlocked = ({ conflicts, problems }: Applied): boolean => conflicts.length + problems.length > 0;

/** Asks, applies the branch, and then says what came of it. */
export function ApplyDialog({ files, onApplied, onClose }: { files: number; onApplied(): void; onClose(): void }) {
  const live = use(ConversationContext);
  const { busy, error, run } = useAction();
  const [outcome, setOutcome] = useState<Applied>();
  const blocked = outcome !== undefined && isBlocked(outcome);
  const isDone = outcome !== undefined && !blocked;
  const folder = <b className="font-medium text-ink">{live.state?.workspace}</b>;

  async function apply(): Promise<void> {
    const applied = await readApi<Applied>(`conversations/${live.id}/apply`, 'POST', { handOver: blocked });
    onApplied();
    if (blocked && isBlocked(applied)) onClose();
    else setOutcome(applied);
  }
  return (
    <Dialog title={blocked ? 'Nothing was applied' : isDone ? 'Applied' : 'Apply to your folder'} onClose={onClose}>
      <div role="status" className="space-y-3 text-muted">
        {!outcome && (
          <p>
            Merges the changes to {counted(files, 'file')} into {folder}, and keeps your own. It commits nothing there.
          </p>
        )}
        {isDone && (
          <p>
            Changed {counted(outcome.written.length, 'file')} in {folder}.
          </p>
        )}
        {outcome?.notes.map((note) => (
          <p key={note}>{note}</p>
        ))}
        {blocked && (
          <>
            <ul className="list-disc pl-5 text-ink">
              {outcome.conflicts.map((path) => (
                <li key={path}>{path} has other changes in your folder.</li>
              ))}
              {outcome.problems.map((problem) => (
                <li key={problem}>{problem}</li>
              ))}
            </ul>
            <p>
              Your folder and the branch are as they were. The team can settle this on its branch, and then you apply it
              again.
            </p>
          </>
        )}
      </div>
      <div className="mt-3 space-y-3">
        <ErrorText>{error}</ErrorText>
        <div className="flex justify-end gap-2 pt-1">
          <Button onClick={onClose}>{isDone ? 'Done' : 'Cancel'}</Button>
          {!isDone && (
            <Button look="primary" disabled={busy} onClick={() => run(apply)}>
              {blocked ? 'Hand to the team' : 'Apply'}
            </Button>
          )}
        </div>
      </div>
    </Dialog>
  );
}
