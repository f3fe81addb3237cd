import { useEffect } from 'react';
import type { UnreadRuns } from '../../shared/api/schedules.ts';
import { useRoute } from '../app/route.ts';
import { attempt } from '../ui/failure.tsx';
import { Tag } from '../ui/marks.tsx';
import { changeSchedules, useSchedules } from './use-schedules.ts';

/** Counts the unread results. To open a run's conversation, by whatever link, is to read it. */
export function UnreadBadge() {
  const unread = useSchedules<UnreadRuns>('/unread').body?.unread ?? [];
  const { conversation } = useRoute();
  const { schedule, run } = (conversation && unread.find((each) => each.conversation === conversation)) || {};
  useEffect(() => {
    if (run) attempt(changeSchedules(`/${schedule}/read`, 'POST', { run }));
  }, [schedule, run]);
  if (unread.length === 0) return null;
  return (
    <Tag tone="accent">
      {unread.length}
      <span className="sr-only"> unread</span>
    </Tag>
  );
}
