import type { Schedule } from '../../shared/api/schedules.ts';
import { CopyField, LoopbackNote } from '../ui/copy-field.tsx';
import { SecretDialog } from '../ui/secret-dialog.tsx';

/** The one time that a webhook's secret is shown. */
export function WebhookDialog({ schedule, onClose }: { schedule: Schedule; onClose(): void }) {
  const { name, url = '', secret = '' } = schedule;
  return (
    <SecretDialog title={`The webhook of ${name}`} onClose={onClose}>
      <p>
        Give both to the sender. On GitHub, that is under a repository’s Settings and then Webhooks. The secret is shown
        only this once, and whoever has it can start a run.
      </p>
      <CopyField label="Payload URL" value={url} />
      <CopyField label="Secret" value={secret} />
      <LoopbackNote url={url} />
    </SecretDialog>
  );
}
