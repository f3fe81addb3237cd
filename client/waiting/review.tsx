import type { ContentKind, WaitingChange, WaitingList } from '../../shared/api/approved.ts';
import { Patch } from '../calls/diff.tsx';
import { Exact } from '../calls/exact.tsx';
import { inWorkspace, readApi } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/field.tsx';
import { useAction } from '../ui/use-action.ts';

const MEANWHILE: Record<ContentKind, string> = {
  muster: 'Until you approve, Muster goes on without this change.',
  hook: 'Git runs this file as it is now.',
  program: 'Git, an editor or another agent may act on this file as it is now.',
};
const PUT_BACK = 'Git would run this, so it was put back. Approving writes it.';

interface Props {
  workspace: string;
  /** What waits now, without the diffs. */
  latest: WaitingChange[];
  onDecided(list: WaitingList): void;
}

/** The diffs stay as they were loaded, so that nothing changes between reading and approving. */
export function Review({ workspace, latest, onDecided }: Props) {
  const shown = useApi<WaitingList>(inWorkspace('waiting', workspace));
  const { busy, error, run } = useAction();
  const changes = shown.body?.changes ?? [];
  const idsOf = (list: WaitingChange[]): string[] => list.map(({ id }) => id);
  const isStale = shown.body && `${idsOf(latest)}` !== `${idsOf(changes)}`;

  const decide = (verb: 'approve' | 'discard', chosen: WaitingChange[]) => () =>
    run(async () => {
      const list = await readApi<WaitingList>(inWorkspace(`waiting/${verb}`, workspace), 'POST', {
        ids: idsOf(chosen),
      });
      shown.replace({ changes: changes.filter(({ id }) => idsOf(list.changes).includes(id)) });
      onDecided(list);
    });

  function buttons(chosen: WaitingChange[], which = '') {
    const discardable = chosen.filter(({ canDiscard }) => canDiscard);
    return (
      <div className="flex gap-2">
        <Button small look="primary" disabled={busy} onClick={decide('approve', chosen)}>
          Approve{which}
        </Button>
        {discardable.length > 0 && (
          <Button small disabled={busy} onClick={decide('discard', discardable)}>
            Discard{which}
          </Button>
        )}
      </div>
    );
  }

  return (
    <>
      {changes.map((change) => (
        <article key={change.id} aria-label={change.path} className="divide-y overflow-clip rounded-lg border bg-panel">
          <p className="px-3 py-2">
            <span className="code font-semibold">
              <Exact text={change.path} />
            </span>{' '}
            <span className="text-muted">
              was {change.change}. {change.remark}
            </span>
          </p>
          {change.diff && (
            <div className="code">
              <Patch diff={change.diff} />
            </div>
          )}
          <div className="flex flex-wrap items-center justify-between gap-2 px-3 py-2">
            <p className="text-muted">{change.isPutBack ? PUT_BACK : MEANWHILE[change.kind]}</p>
            {buttons([change])}
          </div>
        </article>
      ))}
      {changes.length > 1 && buttons(changes, ' all')}
      {isStale && (
        <p className="flex items-center gap-2 text-muted">
          The files have changed since you opened this.
          <Button small onClick={shown.reload}>
            Show them as they are now
          </Button>
        </p>
      )}
      <ErrorText>{error ?? shown.error}</ErrorText>
    </>
  );
}
