import { ChartColumn } from 'lucide-react';
import type { RoleDashboard, RoleRun } from '../../shared/api/library/studio.ts';
import { formatCost } from '../../shared/state/usage.ts';
import { linkTo } from '../app/route.ts';
import { inWorkspace } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';
import { formatCount, Spend } from '../team/spend.tsx';
import { formatSpan } from '../team/time.tsx';
import { Blank, Empty } from '../ui/empty.tsx';
import { counted, formatMoment, unmarked } from '../ui/format.ts';
import { Group } from '../ui/group.tsx';
import { Tag } from '../ui/marks.tsx';

const OUTCOMES = {
  running: <Tag tone="accent">Running</Tag>,
  done: <Tag tone="good">Done</Tag>,
  failed: <Tag tone="bad">Failed</Tag>,
  stopped: <Tag>Stopped</Tag>,
};

export function Dashboard({ role, workspace }: { role: string; workspace: string }) {
  const { body, error } = useApi<RoleDashboard>(inWorkspace(`roles/${encodeURIComponent(role)}/dashboard`, workspace));
  if (!body) return <Blank error={error} />;
  const { runs, failures, ms, usage, tools, recent } = body;
  if (runs === 0)
    return (
      <Empty icon={ChartColumn} title="No runs yet">
        Once this role has worked, its runs, tool calls, time and cost appear here.
      </Empty>
    );
  const figures = {
    Runs: formatCount(runs),
    Failures: formatCount(failures),
    'Tool calls': formatCount(tools.reduce((sum, { calls }) => sum + calls, 0)),
    Time: formatSpan(ms),
    Tokens: `${usage.estimated ? '~' : ''}${formatCount(usage.input + usage.output)}`,
    Cost: usage.unpriced && !usage.usd ? 'Unknown' : formatCost(usage),
  };
  return (
    <>
      <dl className="grid grid-cols-3 gap-px overflow-clip rounded-xl border bg-line bg-clip-padding xl:grid-cols-6">
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label} className="bg-raised px-3.5 py-3">
            <dt className="text-xs text-muted">{label}</dt>
            <dd className="text-lg font-semibold tracking-tight tabular-nums">{figure}</dd>
          </div>
        ))}
      </dl>
      {tools[0] && (
        <Group title="Tools">
          <ul className="space-y-2">
            {tools.map(({ tool, calls, errors }) => (
              <li key={tool} className="flex items-center gap-3">
                <span title={tool} className="w-28 truncate font-mono text-xs sm:w-44">
                  {tool}
                </span>
                <span className="h-1.5 flex-1 overflow-clip rounded-full bg-wash">
                  <span
                    style={{ width: `${(100 * calls) / (tools[0]?.calls ?? 1)}%` }}
                    className="block h-full bg-solid"
                  />
                </span>
                <span className="min-w-20 text-right sm:min-w-28 text-xs text-muted tabular-nums">
                  {errors > 0 && <span className="text-bad">{formatCount(errors)} failed of </span>}
                  {formatCount(calls)}
                </span>
              </li>
            ))}
          </ul>
        </Group>
      )}
      <Group title="Latest runs">
        {recent.map((run) => (
          <Run key={`${run.conversation} ${run.seq} ${run.agent}`} run={run} />
        ))}
      </Group>
    </>
  );
}

const Run = ({ run }: { run: RoleRun }) => (
  <a href={linkTo(run.conversation, run.seq)} className="block first:rounded-t-xl last:rounded-b-xl hover:bg-wash">
    <span className="flex items-center gap-3">
      <span className="flex-1 truncate font-medium">{unmarked(run.subject)}</span>
      {OUTCOMES[run.outcome]}
    </span>
    {run.reason && <span className="line-clamp-2">{run.reason}</span>}
    <span className="mt-0.5 flex flex-wrap justify-between gap-x-4 text-xs leading-5 text-muted">
      <span className="truncate">
        {formatMoment(run.at)} · {run.conversationTitle}
      </span>
      <span>
        {formatSpan(run.ms)} · {counted(run.toolCalls, 'call')} · <Spend usage={run.usage} />
      </span>
    </span>
  </a>
);
