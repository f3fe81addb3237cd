import { CircleDot, CirclePause } from 'lucide-react';
import type { Status } from '../../shared/records.ts';
import { Spinner } from '../ui/marks.tsx';

const MARKS = {
  working: { label: 'Working', icon: <Spinner /> },
  needs_user: { label: 'Needs you', icon: <CircleDot className="size-3.5 text-warn" /> },
  paused: { label: 'Paused', icon: <CirclePause className="size-3.5 text-muted" /> },
};

export function StateMark({ state }: { state: Status }) {
  if (state === 'idle') return null;
  const { label, icon } = MARKS[state];
  return (
    <span role="img" aria-label={label} title={label}>
      {icon}
    </span>
  );
}
