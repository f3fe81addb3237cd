import { ArrowUp, Folder, Shield, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import type { RoleList, ServerStatus } from '../../shared/api.ts';
import type { PermissionMode } from '../../shared/names.ts';
import { TopBar } from '../app/top-bar.tsx';
import { ComposerFrame } from '../composer/composer-frame.tsx';
import { useDraft } from '../composer/draft.ts';
import { DraftField } from '../composer/draft-field.tsx';
import { linkedWorkspace } from '../session/token.ts';
import { useApi } from '../session/use-api.ts';
import { Banner } from '../ui/banner.tsx';
import { IconButton } from '../ui/button.tsx';
import { folderName } from '../ui/format.ts';
import { Picker } from '../ui/picker.tsx';
import { FirstRun } from './first-run.tsx';
import { MODES, OFFERED_MODES } from './modes.ts';
import { startConversation } from './start.ts';

export function StartPage({ status }: { status: ServerStatus }) {
  const workspace = linkedWorkspace() ?? status.workspace;
  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <TopBar />
      <div className="flex-1 overflow-y-auto">
        <div className="column max-w-[44rem] space-y-4 pt-[8dvh] pb-8 sm:pt-[20dvh]">
          {status.model ? <NewTeam workspace={workspace} usualMode={status.permissions} /> : <FirstRun />}
          <RefusedRoles workspace={workspace} />
        </div>
      </div>
    </main>
  );
}

function NewTeam({ workspace, usualMode }: { workspace: string; usualMode: PermissionMode }) {
  const draft = useDraft('new');
  const [permissions, setPermissions] = useState(usualMode);
  const start = () => draft.submit(({ text }) => startConversation({ workspace, permissions }, text));
  return (
    <>
      <h1 className="mb-6 text-center text-2xl font-semibold tracking-tight">What should the team do?</h1>
      <ComposerFrame error={draft.error}>
        <DraftField
          draft={draft}
          autoFocus
          aria-label="Message"
          placeholder="Give the leader a job"
          onEnter={start}
          className="min-h-20 px-3.5 pt-3 pb-1 outline-none"
        />
        <div className="flex items-center gap-2 p-2">
          <Picker
            icon={Shield}
            label="Permission mode"
            value={permissions}
            options={[...new Set([...OFFERED_MODES, usualMode])].map((mode) => [mode, MODES[mode].label])}
            onChange={(mode) => setPermissions(mode as PermissionMode)}
            marked={permissions === 'unrestricted'}
          />
          <span title={workspace} className="flex min-w-0 flex-1 items-center gap-1.5 text-sm text-muted">
            <Folder className="size-3.5" /> <span className="truncate">{folderName(workspace)}</span>
          </span>
          <IconButton icon={ArrowUp} look="primary" label="Start" disabled={!draft.sendable} onClick={start} />
        </div>
      </ComposerFrame>
      <p className="text-center text-xs leading-5 text-balance text-muted">
        {MODES[permissions].meaning}
        <br />
        The workspace is {workspace}
      </p>
    </>
  );
}

function RefusedRoles({ workspace }: { workspace: string }) {
  const { body, error } = useApi<RoleList>(`roles?workspace=${encodeURIComponent(workspace)}`);
  if (!error && !body?.refused.length) return null;
  return (
    <Banner icon={TriangleAlert} tone="warn">
      <p className="font-medium">{error ?? 'These role files were not loaded'}</p>
      {body?.refused.map(({ file, reason }) => (
        <p key={file} className="mt-1.5 text-muted">
          <span className="code block text-ink">{file}</span> {reason}
        </p>
      ))}
    </Banner>
  );
}
