import { ListEnd, Reply } from 'lucide-react';
import type { Request } from '../../shared/state/team-state.ts';
import { useDisplayName } from '../team/naming.tsx';
import { Button } from '../ui/button.tsx';
import type { Draft } from './draft.ts';
import { gistOf } from './use-send.ts';

const LINE = 'flex min-h-9 items-center gap-2 border-b pr-1.5 pl-3.5 text-sm text-muted [&>svg]:size-3.5';

/** Says what Enter will do with the draft, when that is not to send a plain message. */
export function DraftNote({ draft, answering }: { draft: Draft; answering?: Request }) {
  const displayName = useDisplayName();
  if (draft.when === 'after')
    return (
      <p id="draft-note" className={LINE}>
        <ListEnd /> Out of the queue while you edit it. Enter queues it again.
      </p>
    );
  if (!answering) return null;
  function sendPlainly(): void {
    draft.change({ noAnswer: true });
    draft.field.current?.focus();
  }
  return (
    <div className={LINE}>
      <Reply className="text-accent" />
      <p id="draft-note" className="min-w-0 flex-1 truncate">
        <span className="font-medium text-ink">Answers {displayName(answering.from)}:</span> {gistOf(answering)}
      </p>
      <Button look="quiet" small onClick={sendPlainly}>
        Not an answer
      </Button>
    </div>
  );
}
