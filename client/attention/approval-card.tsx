import { KeyRound, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import type { Approval } from '../../shared/protocol/records.ts';
import { liftsSandbox, whyNotAllow, whyNotSteer } from '../../shared/protocol/rights.ts';
import type { ActionKind } from '../../shared/protocol/rules.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { useCardDraft } from '../composer/card-words.ts';
import { countAsPending } from '../composer/draft.ts';
import { hasCompany, isInYourCare, you, youAreAtLeast } from '../people/you.ts';
import { connection } from '../session/session.ts';
import { useDisplayName } from '../team/naming.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/field.tsx';
import { Spinner } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { ApprovalSubject, ReviewSubject } from './approval-subject.tsx';
import { Card } from './card.tsx';
import { KeepDialog } from './keep-dialog.tsx';
import { RuleList } from './rule-list.tsx';
import { SandboxNotice } from './sandbox-notice.tsx';

const WISHES: Record<ActionKind, string> = {
  read: 'wants to read a file',
  write: 'wants to change a file',
  command: 'wants to run a command',
  escalate: 'wants to run a command outside the sandbox',
  host: 'wants to reach a host',
  'private-host': 'wants to reach a private address',
  mcp: 'wants to use an MCP tool',
  role: 'wants to give work to a role',
  skill: 'wants to activate a skill',
  review: 'needs your decision',
};

/** A request that a reviewer has for now. */
export function WithReviewer({ approval: { agent, kind, target } }: { approval: Approval }) {
  const displayName = useDisplayName();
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

interface Props {
  conversation: string;
  state: TeamState;
  approval: Approval;
}

/** The buttons come after what is asked for, so all of it is passed on the way to Allow. */
export function ApprovalCard(props: Props) {
  const { state, approval } = props;
  const { agent, kind, reason, caution } = approval;
  const yours = isInYourCare(state);
  return (
    <Card
      request={approval.approval}
      agent={agent}
      wants={kind === 'review' && !yours ? 'needs a decision' : WISHES[kind]}
      yours={yours}
    >
      <p className="text-sm text-muted">{reason}</p>
      {caution && !reason.includes(caution) && (
        <p className="flex gap-1.5 text-sm text-warn">
          <TriangleAlert className="mt-px" /> <span className="min-w-0">{caution}</span>
        </p>
      )}
      {kind === 'review' ? <ReviewSubject approval={approval} /> : <ApprovalSubject approval={approval} />}
      {yours && kind === 'escalate' && <SandboxNotice folded />}
      {yours && <Decision {...props} />}
    </Card>
  );
}

function Decision({ conversation, state, approval }: Props) {
  const { busy, error, run } = useAction();
  const draft = useCardDraft(conversation, approval.approval, approval.agent);
  const [keeping, setKeeping] = useState(false);
  const judging = approval.kind === 'review';
  const whyNot = whyNotAllow(you(), state, approval);
  const rules = whyNot ? [] : approval.remember;
  const comment = draft.text.trim() || undefined;
  async function decide(decision: { allow: boolean; remember?: boolean; keep?: string[] }): Promise<void> {
    await connection.request('decide', { conversation, approval: approval.approval, comment, ...decision });
    draft.change({ text: '' });
  }
  const deciding = (decision: Parameters<typeof decide>[0]) => ({
    disabled: busy,
    onClick: () => run(() => countAsPending(decide(decision))),
  });
  return (
    <>
      {whyNot && (
        <p className="flex gap-1.5 text-sm font-medium">
          <KeyRound className="mt-px text-muted" /> <span className="min-w-0">{whyNot}</span>
        </p>
      )}
      {rules.length > 0 && (
        <div className="flex flex-wrap items-baseline gap-x-1.5">
          <p className="text-xs leading-5 text-muted">If allowed for this conversation, any agent may:</p>
          <RuleList rules={rules} />
          {youAreAtLeast('owner') && (
            <button
              type="button"
              className="text-xs leading-5 text-muted underline hover:text-ink"
              onClick={() => setKeeping(true)}
            >
              Keep for this workspace
            </button>
          )}
          {liftsSandbox(approval) && hasCompany(state) && (
            <p className="w-full text-xs leading-5 text-muted">From then on, only an owner could steer it.</p>
          )}
        </div>
      )}
      <div className="flex flex-wrap justify-end gap-2">
        <div className="flex grow basis-64 justify-end gap-2">
          {!whyNotSteer(you(), state) && (
            <input
              aria-label="Comment"
              placeholder="Add a comment to your decision"
              value={draft.text}
              onChange={(event) => draft.change({ text: event.target.value })}
              className="field text-sm"
            />
          )}
          <Button {...deciding({ allow: false })}>{judging ? 'Reject' : 'Refuse'}</Button>
        </div>
        {rules.length > 0 && (
          <Button className="max-sm:grow" {...deciding({ allow: true, remember: true })}>
            Allow for this conversation
          </Button>
        )}
        {!whyNot && (
          <Button
            look="primary"
            className="max-sm:grow"
            title={judging ? undefined : 'Allow this once'}
            {...deciding({ allow: true })}
          >
            {judging ? 'Approve' : 'Allow'}
          </Button>
        )}
      </div>
      <ErrorText>{error}</ErrorText>
      {keeping && (
        <KeepDialog
          title="Keep this approval?"
          verb="Allow and keep"
          workspace={state.workspace}
          rules={rules}
          onKeep={(keep) => countAsPending(decide({ allow: true, keep }))}
          onClose={() => setKeeping(false)}
        />
      )}
    </>
  );
}
