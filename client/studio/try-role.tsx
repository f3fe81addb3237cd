import { Play } from 'lucide-react';
import { useState } from 'react';
import { goTo } from '../app/route.ts';
import { useDraft } from '../composer/draft.ts';
import { DraftField } from '../composer/draft-field.tsx';
import { startConversation } from '../start/start.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { ErrorText } from '../ui/field.tsx';

export function TryRole({ role, isTeam, workspace }: { role: string; isTeam: boolean; workspace: string }) {
  const [open, setOpen] = useState(false);
  const draft = useDraft('try');
  function start(): void {
    if (draft.sendable) draft.submit(async ({ text }) => goTo(await startConversation({ role, workspace }, text)));
  }
  return (
    <>
      <Button onClick={() => setOpen(true)}>
        <Play className="size-3.5" /> {isTeam ? 'Try team' : 'Try alone'}
      </Button>
      {open && (
        <Dialog title={isTeam ? `Try ${role}` : `Try ${role} alone`} onClose={() => setOpen(false)}>
          <div className="space-y-3">
            <p className="text-sm text-muted">
              This starts a conversation with{' '}
              {isTeam ? 'the team as it is saved' : 'the role as it is saved, and no leader'}.
            </p>
            <DraftField
              draft={draft}
              aria-label="Job"
              placeholder="Describe the job"
              onEnter={start}
              className="field min-h-20 py-2"
            />
            <ErrorText>{draft.error}</ErrorText>
            <div className="flex justify-end">
              <Button look="primary" disabled={!draft.sendable} onClick={start}>
                Start
              </Button>
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}
