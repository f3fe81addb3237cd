import { CircleAlert } from 'lucide-react';
import { USER } from '../../shared/protocol/names.ts';
import { approvalsForUser, owedBy } from '../../shared/state/team-queries.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { useLive } from '../conversation/context.ts';
import { isInYourCare } from '../people/you.ts';
import { Banner } from '../ui/banner.tsx';
import { WaitingChanges } from '../waiting/waiting-changes.tsx';
import { ProcessBar } from '../workflow/process-bar.tsx';
import { ApprovalCard, WithReviewer } from './approval-card.tsx';
import { PauseCard } from './pause-card.tsx';
import { QuestionCard } from './question-card.tsx';

/** Everything that holds up the work, each with its next action, just above the composer. */
export function Attention({ state }: { state: TeamState }) {
  const conversation = useLive((live) => live.id);
  const problem = useLive((live) => live.problem);
  const waiting = approvalsForUser(state).length + owedBy(state, USER, 'question').length;
  return (
    <>
      <section
        aria-label={isInYourCare(state) ? 'Needs you' : 'Waiting for a person'}
        aria-live="polite"
        className="max-h-[60dvh] overflow-y-auto mask-b-from-[calc(100%-0.5rem)] has-[.column>*]:border-t sm:max-h-[50dvh]"
      >
        <div className="column space-y-2 pt-3 pb-2 empty:hidden">
          {problem && (
            <Banner icon={CircleAlert} tone="bad">
              {problem}
            </Banner>
          )}
          {waiting > 1 && isInYourCare(state) && (
            <p className="text-xs font-medium text-muted">{waiting} requests wait for you</p>
          )}
          <Requests conversation={conversation} state={state} />
          {state.approvals.map(
            (approval) => approval.review && <WithReviewer key={approval.approval} approval={approval} />,
          )}
          <WaitingChanges workspace={state.workspace} />
        </div>
      </section>
      <ProcessBar state={state} />
    </>
  );
}

export function Requests({ conversation, state }: { conversation: string; state: TeamState }) {
  return (
    <>
      {state.paused && <PauseCard conversation={conversation} state={state} />}
      {approvalsForUser(state).map((approval) => (
        <ApprovalCard key={approval.approval} conversation={conversation} state={state} approval={approval} />
      ))}
      {owedBy(state, USER, 'question').map((question) => (
        <QuestionCard key={question.message} conversation={conversation} state={state} question={question} />
      ))}
    </>
  );
}
