import { TriangleAlert } from 'lucide-react';
import { type MouseEvent, useState } from 'react';
import type { Approval } from '../../shared/records.ts';
import type { ActionKind } from '../../shared/rules.ts';
import { connection } from '../session/session.ts';
import { displayName } from '../team/identity.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/field.tsx';
import { isEnter } from '../ui/keys.ts';
import { Spinner } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { ApprovalSubject, ReviewSubject } from './approval-subject.tsx';
import { Card } from './card.tsx';
import { RuleList } from './rule-list.tsx';

const WISHES: Record<ActionKind, string> = {
  read: 'wants to read a file',
  write: 'wants to change a file',
  command: 'wants to run a command',
  escalate: 'wants to run a command outside the sandbox',
  host: 'wants to reach a host',
  'private-host': 'wants to reach a private address',
  mcp: 'wants to use an MCP tool',
  review: 'needs your decision',
};

/** A request that a reviewer has for now. */
export function WithReviewer({ approval: { agent, kind, target } }: { approval: Approval }) {
  return (
    <p className="flex items-center gap-2 px-1 text-sm text-muted">
      <Spinner />
      <span className="shrink-0">With a reviewer:</span>
      <span title={target} className="truncate">
        {displayName(agent)} {WISHES[kind]} <code className="font-mono text-xs">{target}</code>
      </span>
    </p>
  );
}

/** The buttons come after what is asked for, so all of it is passed on the way to Allow. */
export function ApprovalCard({ conversation, approval }: { conversation: string; approval: Approval }) {
  const { busy, error, run } = useAction();
  const [comment, setComment] = useState('');
  const { agent, kind, reason, caution, remember: rules } = approval;
  const judging = kind === 'review';
  const decide = (decision: { allow: boolean; remember?: boolean; comment?: string }) =>
    run(() => connection.request('decide', { conversation, approval: approval.approval, ...decision }));
  const refusal = { allow: false, comment: comment.trim() || undefined };
  const deciding = (decision: Parameters<typeof decide>[0]) => ({
    disabled: busy,
    // The second half of a double click would land on the next approval, which takes this one's place.
    onClick: (event: MouseEvent) => event.detail <= 1 && decide(decision),
  });
  return (
    <Card agent={agent} wants={WISHES[kind]}>
      <p className="text-sm text-muted">{reason}</p>
      {caution && !reason.includes(caution) && (
        <p className="flex gap-1.5 text-sm text-warn">
          <TriangleAlert className="mt-px" /> <span className="min-w-0">{caution}</span>
        </p>
      )}
      {judging ? <ReviewSubject approval={approval} /> : <ApprovalSubject approval={approval} />}
      {rules.length > 0 && (
        <div className="flex flex-wrap gap-x-1.5">
          <p className="text-xs leading-5 text-muted">If allowed for this conversation, any agent may:</p>
          <RuleList rules={rules} />
        </div>
      )}
      <div className="flex flex-wrap justify-end gap-2">
        <div className="flex grow basis-64 gap-2">
          <input
            aria-label="Comment"
            placeholder={judging ? 'Say what must change' : 'Say what to do instead'}
            value={comment}
            onChange={(event) => setComment(event.target.value)}
            onKeyDown={(event) => isEnter(event) && refusal.comment && decide(refusal)}
            className="field text-sm"
          />
          <Button {...deciding(refusal)}>{judging ? 'Reject' : 'Refuse'}</Button>
        </div>
        {rules.length > 0 && (
          <Button className="max-sm:grow" {...deciding({ allow: true, remember: true })}>
            Allow for this conversation
          </Button>
        )}
        <Button
          look="primary"
          className="max-sm:grow"
          title={judging ? undefined : 'Allow this once'}
          {...deciding({ allow: true })}
        >
          {judging ? 'Approve' : 'Allow'}
        </Button>
      </div>
      <ErrorText>{error}</ErrorText>
    </Card>
  );
}
