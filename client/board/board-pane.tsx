import { VList } from 'virtua';
import type { Task } from '../../shared/state/process-state.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { Blank } from '../ui/empty.tsx';
import { STATES, TaskCard } from './task-card.tsx';

/** The tasks by state, those at work first. Only the rows in sight are drawn. */
export default function BoardPane({ state: { tasks } }: { state: TeamState }) {
  if (tasks.length === 0) return <Blank>No tasks yet. Each one that the leader assigns appears here.</Blank>;
  const rows = (Object.keys(STATES) as Task['state'][]).flatMap((state) => {
    const group = tasks.filter((task) => task.state === state);
    // Open tasks are in the order in which they were given, and closed ones latest first.
    group.sort((a, b) => (b.closedSeq ?? 0) - (a.closedSeq ?? 0));
    return group.length > 0 ? [{ state, count: group.length }, ...group] : [];
  });
  return (
    <VList role="region" aria-label="Task board" data={rows}>
      {(row) =>
        'count' in row ? (
          <h2 key={row.state} className="px-2.5 pt-2.5 pb-1 text-xs font-medium">
            {STATES[row.state].label} <span className="ml-1 font-normal text-muted tabular-nums">{row.count}</span>
          </h2>
        ) : (
          <TaskCard key={row.seq} {...row} />
        )
      }
    </VList>
  );
}
