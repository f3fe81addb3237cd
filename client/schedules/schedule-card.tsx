import { CheckCheck, KeyRound, Pause, Pencil, Play, Trash2, Zap } from 'lucide-react';
import { useState } from 'react';
import { MODES } from '../../shared/api/modes.ts';
import type { Run, Schedule } from '../../shared/api/schedules.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { ErrorText } from '../ui/field.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { folderName } from '../ui/format.ts';
import { Tag } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { History } from './history.tsx';
import { describeWhen, formatInZone } from './rules.ts';
import { changeSchedules } from './use-schedules.ts';

const HOLDS: Partial<Record<Run['state'], string>> = {
  needs_user: 'The last run awaits your approval. No other starts until you decide, or stop it.',
  paused: 'The last run is paused. Unless you resume it, the next run takes its place.',
};

function describeNext({ paused, when, nextAt, timeZone, problem }: Schedule, waits: boolean): string | undefined {
  if (paused || problem || !when) return undefined;
  if (nextAt === undefined) return 'No more runs are due';
  const moment = formatInZone(nextAt, timeZone);
  return waits && nextAt < Date.now() ? `Due since ${moment}, after the last run` : `Next on ${moment}`;
}

function WebhookLine({ schedule: { id, name, url = '', waiting = 0 } }: { schedule: Schedule }) {
  const [renewing, setRenewing] = useState(false);
  return (
    <div className="flex items-center gap-1">
      <p title={url}>
        On its webhook{waiting > 0 && `, with ${waiting} ${waiting === 1 ? 'delivery' : 'deliveries'} waiting`}
      </p>
      <CopyButton label={`Copy the address of ${name}`} text={url} />
      <IconButton
        icon={KeyRound}
        label={`New secret for ${name}`}
        className="[&_svg]:size-3.5"
        onClick={() => setRenewing(true)}
      />
      {renewing && (
        <Confirm
          title={`Replace the secret of ${name}?`}
          verb="Replace"
          onConfirm={() => changeSchedules(`/${id}/secret`)}
          onClose={() => setRenewing(false)}
        >
          <p>Deliveries are refused until their sender has the new one.</p>
        </Confirm>
      )}
    </div>
  );
}

export function ScheduleCard({ schedule, onEdit }: { schedule: Schedule; onEdit(): void }) {
  const { id, name, task, when, timeZone, paused, role, workflow, workspace, permissions, runs } = schedule;
  const [deleting, setDeleting] = useState(false);
  const { busy, error, run } = useAction();
  const post = (verb: string) => () => run(() => changeSchedules(`/${id}/${verb}`));
  const open = runs.find(({ endedAt }) => endedAt === undefined);
  const waits = open !== undefined && open.state !== 'paused';
  const hold = open && HOLDS[open.state];
  const terms = [role, workflow, MODES[permissions].label, folderName(workspace), schedule.branch && 'Own branch']
    .filter(Boolean)
    .join(' · ');
  return (
    <section aria-label={name} className="overflow-clip rounded-xl border bg-raised text-sm">
      <div className="space-y-1.5 px-4 py-3">
        <div className="flex items-start gap-1">
          <h2 className="flex min-h-7 min-w-0 flex-1 flex-wrap items-center gap-x-2 text-base font-medium">
            <span className="min-w-0">{name}</span> {paused && <Tag>Paused</Tag>}
          </h2>
          <IconButton
            icon={paused ? Play : Pause}
            label={`${paused ? 'Resume' : 'Pause'} ${name}`}
            onClick={post(paused ? 'resume' : 'pause')}
          />
          <IconButton icon={Pencil} label={`Edit ${name}`} onClick={onEdit} />
          <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => setDeleting(true)} />
        </div>
        <p className="line-clamp-2">{task}</p>
        <div className="flex flex-wrap items-end gap-2">
          <div className="min-w-0 flex-1 basis-72 text-muted">
            {when && (
              <p>
                {describeWhen(when)} ({timeZone})
              </p>
            )}
            {schedule.webhook && <WebhookLine schedule={schedule} />}
            <p>{describeNext(schedule, waits)}</p>
            <p title={workspace}>{terms}</p>
          </div>
          <Button disabled={busy || waits} onClick={post('run')}>
            <Zap className="size-3.5" /> Run now
          </Button>
          {runs.some(({ unread }) => unread) && (
            <Button onClick={post('read')}>
              <CheckCheck className="size-3.5" /> Mark read
            </Button>
          )}
        </div>
        {schedule.problem && <p className="text-warn">No run can start. {schedule.problem}</p>}
        {hold && <p className="text-warn">{hold}</p>}
        <ErrorText>{error}</ErrorText>
      </div>
      <History schedule={schedule} />
      {deleting && (
        <Confirm
          title={`Delete ${name}?`}
          verb="Delete"
          onConfirm={() => changeSchedules(`/${id}`, 'DELETE')}
          onClose={() => setDeleting(false)}
        >
          <p>No more runs start. The conversations of its runs stay, and one that is at work goes on.</p>
        </Confirm>
      )}
    </section>
  );
}
