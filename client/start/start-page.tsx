import { ArrowUp, TriangleAlert } from 'lucide-react';
import { Fragment, useEffect, useState } from 'react';
import type { RoleList, ServerStatus } from '../../shared/api/conversations.ts';
import type { WorkflowList } from '../../shared/api/library/workflows.ts';
import { MODES } from '../../shared/api/modes.ts';
import { goTo } from '../app/route.ts';
import { TopBar } from '../app/top-bar.tsx';
import { SandboxNotice } from '../attention/sandbox-notice.tsx';
import { AttachButton } from '../composer/attachment-list.tsx';
import { canSend, useAttachments } from '../composer/attachments.ts';
import {
  commandCompletions,
  commandsOf,
  generalCommands,
  runCommand,
  useOfferedCommands,
  withOffered,
} from '../composer/commands.tsx';
import { useCompletions } from '../composer/completions.tsx';
import { ComposerFrame } from '../composer/composer-frame.tsx';
import { useDraft } from '../composer/draft.ts';
import { DraftField } from '../composer/draft-field.tsx';
import { useFileCompletions } from '../composer/file-completions.tsx';
import { ModeChip } from '../composer/mode-chip.tsx';
import { useSkillCompletions } from '../composer/skill-completions.tsx';
import { useStartMention } from '../composer/start-mention.tsx';
import { youAreAtLeast } from '../people/you.ts';
import { inWorkspace } from '../session/api.ts';
import { ownKey } from '../session/own-key.ts';
import { refreshStatus, session, useWorkspace } from '../session/session.ts';
import { useApi, useOnReturn } from '../session/use-api.ts';
import { SetUpSummary } from '../set-up/set-up-summary.tsx';
import { TrustOffer } from '../set-up/trust-offer.tsx';
import { Banner } from '../ui/banner.tsx';
import { IconButton } from '../ui/button.tsx';
import { Spinner } from '../ui/marks.tsx';
import { WaitingChanges } from '../waiting/waiting-changes.tsx';
import { useWorkflows } from '../workflow/use-workflows.ts';
import { BranchSwitch, BudgetChip, RoleChip, WorkflowChip, WorkspaceChip } from './chips.tsx';
import { FirstRun } from './first-run.tsx';
import { ModelChip } from './model-chip.tsx';
import { ModelProblem, RefusedFiles } from './notices.tsx';
import { leadsTeam } from './roles.ts';
import { type Choices, startConversation } from './start.ts';

/** Choices last as long as the draft that they go with: a reload must not turn a read-only job into another kind. */
const choicesKey = (): string => ownKey('choices');

/** The model and the default mode also change in other tabs, and in files. The top bar says if the server is away. */
const lookAtStatus = (): void => void refreshStatus().catch(() => {});

export function StartPage() {
  const status = session.use('status') as ServerStatus;
  const [chosen, setChosen] = useState<Choices>(() => JSON.parse(sessionStorage.getItem(choicesKey()) ?? '{}'));
  const choices = { workspace: useWorkspace(), permissions: status.permissions, ...chosen };
  const roles = useApi<RoleList>(inWorkspace('roles', choices.workspace));
  const { workflows, refused, reload } = useWorkflows(choices.workspace);
  useEffect(lookAtStatus, []);
  useOnReturn(lookAtStatus);
  useOnReturn(roles.reload);
  useOnReturn(reload);
  // Trust and approval change what is in effect.
  const [decisions, setDecisions] = useState(0);
  function onDecided(): void {
    void roles.reload();
    reload();
    setDecisions((count) => count + 1);
  }
  function choose(change: Choices): void {
    sessionStorage.setItem(choicesKey(), JSON.stringify({ ...chosen, ...change }));
    setChosen({ ...chosen, ...change });
  }
  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <TopBar />
      <div className="flex-1 overflow-y-auto">
        <div className="column max-w-[46rem] space-y-3 pt-[8dvh] pb-8 sm:pt-[20dvh]">
          {status.model ? (
            <NewConversation choices={choices} choose={choose} roles={roles.body?.roles ?? []} workflows={workflows} />
          ) : (
            <FirstRun />
          )}
          {status.model && <ModelProblem chosen={choices.model} />}
          {roles.error && (
            <Banner icon={TriangleAlert} tone="bad">
              {roles.error}
            </Banner>
          )}
          <SandboxNotice />
          <WaitingChanges workspace={roles.body?.workspace} onDecided={onDecided} />
          {roles.body && youAreAtLeast('owner') && (
            <Fragment key={`${roles.body.workspace} ${decisions}`}>
              <TrustOffer workspace={roles.body.workspace} onTrusted={onDecided} />
              <SetUpSummary workspace={roles.body.workspace} />
            </Fragment>
          )}
          <RefusedFiles title="These role files were not loaded" refused={roles.body?.refused} />
          <RefusedFiles title="These workflows were not loaded" refused={refused} />
        </div>
      </div>
    </main>
  );
}

interface Props {
  choices: Choices & Required<Pick<Choices, 'workspace' | 'permissions'>>;
  choose(change: Choices): void;
  roles: RoleList['roles'];
  workflows: WorkflowList['workflows'];
}

function NewConversation({ choices, choose, roles, workflows }: Props) {
  const { role, workspace, permissions, model, budget, workflow, branch = false } = choices;
  const draft = useDraft('new');
  const attachments = useAttachments('new', draft);
  const offered = useOfferedCommands(draft, workspace);
  const completions = useCompletions(
    draft.text,
    [
      ...commandCompletions(withOffered(generalCommands(), offered), draft),
      ...useSkillCompletions(draft, workspace),
      ...useFileCompletions(draft, attachments, (query) => `files?${new URLSearchParams({ workspace, query })}`),
    ],
    'below',
  );
  const sendable = canSend(draft, attachments);
  const first = roles.find(({ id }) => id === role);
  const isSolo = first && !leadsTeam(first);
  const mention = useStartMention(draft, start, first?.name);
  function send(): void {
    if (sendable && !runCommand(withOffered(commandsOf(), offered), draft)) mention.check();
  }
  function start(): void {
    draft.submit(async ({ text, attached }) => {
      const conversation = await startConversation(choices, text, attachments.files, attached);
      sessionStorage.removeItem(choicesKey());
      attachments.remove(attachments.files);
      goTo(conversation);
    });
  }
  return (
    <>
      <h1 className="mb-6 text-center text-2xl font-semibold tracking-tight">
        What should the {first?.name ?? 'team'} do?
      </h1>
      <div>
        <ComposerFrame attachments={attachments} error={draft.error}>
          {completions.list}
          <DraftField
            id="message"
            draft={draft}
            autoFocus
            aria-label="Message"
            placeholder={isSolo ? 'Describe the job' : 'Give the leader a job'}
            {...completions.fieldProps}
            onKeyDown={completions.takeKey}
            onEnter={send}
            className="min-h-20 px-3.5 pt-3 pb-1 outline-none"
          />
          {mention.panel}
          <div className="flex items-center gap-1 p-2">
            <AttachButton attachments={attachments} />
            <RoleChip roles={roles} value={role} onChange={(role) => choose({ role })} />
            <ModeChip mode={permissions} onChange={(permissions) => choose({ permissions })} />
            <span className="flex-1" />
            {(draft.sending || attachments.busy) && <Spinner />}
            <IconButton icon={ArrowUp} look="primary" label="Start" disabled={!sendable} onClick={send} />
          </div>
        </ComposerFrame>
        <div className="mx-2.5 flex flex-wrap items-center gap-x-1 rounded-b-lg border border-t-0 bg-panel p-1">
          <WorkspaceChip value={workspace} onChange={(workspace) => choose({ workspace })} />
          <BranchSwitch value={branch} onChange={(branch) => choose({ branch })} />
          <ModelChip
            value={model}
            none="Default model"
            onChange={(model) => choose({ model })}
            onClear={() => choose({ model: undefined })}
          />
          <WorkflowChip workflows={workflows} value={workflow} onChange={(workflow) => choose({ workflow })} />
          <BudgetChip value={budget} onChange={(budget) => choose({ budget })} />
        </div>
      </div>
      <p className="pt-1 pb-3 text-center text-xs leading-5 text-balance text-muted">
        {MODES[permissions].meaning}
        <br />
        {branch ? `The team gets a new branch from the last commit of ${workspace}` : `The workspace is ${workspace}`}
      </p>
    </>
  );
}
