import { CalendarClock, Plus } from 'lucide-react';
import { useState } from 'react';
import type { Schedule } from '../../shared/api/schedules.ts';
import { TopBar } from '../app/top-bar.tsx';
import { Button } from '../ui/button.tsx';
import { Empty, Loading } from '../ui/empty.tsx';
import { ErrorText } from '../ui/field.tsx';
import { ScheduleCard } from './schedule-card.tsx';
import { ScheduleDialog } from './schedule-dialog.tsx';
import { newSecrets, useCloseWatch, useSchedules } from './use-schedules.ts';
import { WebhookDialog } from './webhook-dialog.tsx';

export function SchedulesPage() {
  const { body, error } = useSchedules<{ schedules: Schedule[] }>();
  useCloseWatch();
  const [editing, setEditing] = useState<{ saved?: Schedule }>();
  const withSecret = newSecrets.use('schedule');
  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <TopBar>
        <h1 className="flex-1 text-sm font-medium">Schedules</h1>
        <Button onClick={() => setEditing({})}>
          <Plus className="size-3.5" /> New schedule
        </Button>
      </TopBar>
      <div className="flex-1 overflow-y-auto">
        <div className="column max-w-[46rem] space-y-4 py-5 lg:py-7">
          {!body && !error && <Loading />}
          <ErrorText>{error}</ErrorText>
          {body?.schedules.length === 0 && (
            <Empty icon={CalendarClock} title="No schedule yet">
              Have the team, one role or a workflow run by itself, once, regularly or on a webhook. You can also ask for
              that in a conversation.
            </Empty>
          )}
          {body?.schedules.map((saved) => (
            <ScheduleCard key={saved.id} schedule={saved} onEdit={() => setEditing({ saved })} />
          ))}
        </div>
      </div>
      {editing && <ScheduleDialog saved={editing.saved} onClose={() => setEditing(undefined)} />}
      {withSecret && !editing && (
        <WebhookDialog schedule={withSecret} onClose={() => newSecrets.set({ schedule: undefined })} />
      )}
    </main>
  );
}
