import { ArrowUpFromLine, FolderInput, GitCommitHorizontal, GitPullRequestArrow } from 'lucide-react';
import { use, useState } from 'react';
import type { Shipping } from '../../../shared/api/changes.ts';
import { whyNotRewind } from '../../../shared/protocol/rights.ts';
import { ConversationContext, useMay } from '../../conversation/context.ts';
import { AFTER_FIRST_MS, useFresh } from '../../conversation/use-fresh.ts';
import { youAreAtLeast } from '../../people/you.ts';
import { readApi } from '../../session/api.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorText } from '../../ui/field.tsx';
import { counted } from '../../ui/format.ts';
import { ApplyDialog } from './apply-dialog.tsx';
import { CommitDialog, type Git, PullRequestDialog, PushDialog } from './git-dialogs.tsx';

type Step = 'commit' | 'push' | 'pull-request' | 'apply';

function summaryOf({ unapplied, git }: Shipping): string {
  const parts = [
    git && git.uncommitted.length > 0 && `${counted(git.uncommitted.length, 'file')} to commit`,
    git?.remote && git.unpushed > 0 && `${counted(git.unpushed, 'commit')} to push`,
    git?.pushed && git.uncommitted.length === 0 && `Pushed to ${git.remote}`,
    git && !git.remote && 'No remote to push to',
    unapplied && `${counted(unapplied, 'file')} to apply`,
    unapplied === 0 && 'Nothing to apply',
  ];
  return parts.filter(Boolean).join(' · ');
}

const canPush = ({ remote, branch, unpushed }: Git): boolean => Boolean(remote && branch) && unpushed > 0;

export function ShipButtons() {
  const live = use(ConversationContext);
  const { body, error, reload, replace } = useFresh<Shipping>('shipping', readApi, AFTER_FIRST_MS);
  const [step, setStep] = useState<Step>();
  const mayApply = useMay(whyNotRewind);
  if (!body) return <ErrorText>{error}</ErrorText>;
  const git = youAreAtLeast('owner') ? body.git : undefined;
  const onClose = () => setStep(undefined);
  async function onSubmit(request: object): Promise<void> {
    replace(await readApi<Shipping>(`conversations/${live.id}/${step}`, 'POST', request));
    void reload();
  }
  return (
    <>
      <p role="status" className="flex-1 px-1 text-xs text-muted max-sm:order-first max-sm:basis-full sm:text-right">
        {summaryOf(body)}
      </p>
      {git && (
        <Button disabled={git.uncommitted.length === 0} onClick={() => setStep('commit')}>
          <GitCommitHorizontal className="max-sm:hidden" /> Commit
        </Button>
      )}
      {git?.remote && (
        <Button disabled={!canPush(git)} onClick={() => setStep('push')}>
          <ArrowUpFromLine className="max-sm:hidden" /> Push
        </Button>
      )}
      {git?.remote && !git.pullRequest && (
        <Button disabled={!canPush(git) && !git.pushed} onClick={() => setStep('pull-request')}>
          <GitPullRequestArrow className="max-sm:hidden" /> Pull request
        </Button>
      )}
      {body.git?.pullRequest && (
        <a
          href={body.git.pullRequest}
          target="_blank"
          rel="noreferrer"
          className="flex h-8 items-center gap-1.5 px-1 text-sm font-medium text-accent hover:underline"
        >
          <GitPullRequestArrow /> Pull request #{body.git.pullRequest.split('/').at(-1)}
        </a>
      )}
      {body.unapplied !== undefined && mayApply && (
        <Button disabled={body.unapplied === 0} onClick={() => setStep('apply')}>
          <FolderInput className="max-sm:hidden" /> Apply
        </Button>
      )}
      {git && step === 'commit' && <CommitDialog git={git} onSubmit={onSubmit} onClose={onClose} />}
      {git && step === 'push' && <PushDialog git={git} onSubmit={onSubmit} onClose={onClose} />}
      {git && step === 'pull-request' && <PullRequestDialog git={git} onSubmit={onSubmit} onClose={onClose} />}
      {step === 'apply' && <ApplyDialog files={body.unapplied ?? 0} onApplied={reload} onClose={onClose} />}
    </>
  );
}
