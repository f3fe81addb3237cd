import { ListEnd, type LucideIcon, MessageSquare, Reply } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Request } from '../../shared/state/team-state.ts';
import { useDisplayName } from '../team/naming.tsx';
import { Button } from '../ui/button.tsx';
import { gistOf } from '../ui/format.ts';
import type { Draft } from './draft.ts';

interface Props {
  draft: Draft;
  /** The question that the draft answers, unless its writer has said that it does not. */
  question?: Request;
  onCancelEdit(): void;
}

/** Says what Enter will do with the draft, when that needs saying, and offers the other way. */
export function DraftNote({ draft, question, onCancelEdit }: Props) {
  const displayName = useDisplayName();
  if (draft.editing)
    return (
      <Note icon={ListEnd} action="Cancel" onAction={onCancelEdit}>
        Out of the queue while you edit it. Enter queues it again.
      </Note>
    );
  if (!question) return null;
  function toggle(): void {
    draft.change({ noAnswer: !draft.noAnswer });
    draft.field.current?.focus();
  }
  return draft.noAnswer ? (
    <Note icon={MessageSquare} action="Make it the answer" onAction={toggle}>
      Goes as a message. The question stays open.
    </Note>
  ) : (
    <Note icon={Reply} action="Not an answer" onAction={toggle}>
      <span className="font-medium text-ink">Answers {displayName(question.from)}:</span> {gistOf(question.text)}
    </Note>
  );
}

function Note(props: { icon: LucideIcon; action: string; onAction(): void; children: ReactNode }) {
  return (
    <div className="flex items-center gap-2 border-b pr-1.5 pl-3.5 text-sm text-muted">
      <props.icon className="size-3.5 text-accent" />
      <p id="draft-note" className="my-2 line-clamp-5 min-w-0 flex-1">
        {props.children}
      </p>
      <Button look="quiet" small onClick={props.onAction}>
        {props.action}
      </Button>
    </div>
  );
}
