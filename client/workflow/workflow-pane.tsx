import { use, useState } from 'react';
import { whyNotSteer } from '../../shared/protocol/rights.ts';
import type { WorkflowRun } from '../../shared/state/process-state.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { ConversationContext, useMay } from '../conversation/context.ts';
import { connection } from '../session/session.ts';
import { Button } from '../ui/button.tsx';
import { Blank } from '../ui/empty.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { Tag, type Tone } from '../ui/marks.tsx';
import WorkflowGraph from './graph.tsx';

const STATUSES: Record<WorkflowRun['status'], [Tone, string]> = {
  running: ['accent', 'Running'],
  done: ['good', 'Done'],
  failed: ['bad', 'Failed'],
  left: ['muted', 'Left'],
};

/** The conversation's latest workflow, and how far it has come. */
export default function WorkflowPane({ state: { workflow: run } }: { state: TeamState }) {
  const { id: conversation } = use(ConversationContext);
  const [leaving, setLeaving] = useState(false);
  const steers = useMay(whyNotSteer);
  if (!run)
    return <Blank>No workflow is running. {steers && 'Type /workflow to hold the team to stages and reviews.'}</Blank>;
  const { name, description, endConditions } = run.definition;
  const [tone, status] = STATUSES[run.status];
  return (
    <section aria-label="Workflow" className="space-y-3 py-2 text-sm">
      <header className="space-y-1 px-2.5">
        <div className="flex items-center justify-between gap-2">
          <h2 title={name} className="truncate font-medium">
            {name}
          </h2>
          <Tag tone={tone}>{status}</Tag>
        </div>
        <p className="text-xs text-muted">{description}</p>
      </header>
      <WorkflowGraph workflow={run.definition} run={run} />
      <footer className="space-y-3 px-2.5">
        {endConditions.length > 0 && (
          <div className="space-y-1 text-xs text-muted">
            <h3 className="font-medium text-ink">Done when</h3>
            <ul className="list-disc space-y-1 pl-4">
              {endConditions.map((condition, place) => (
                <li key={place}>{condition}</li>
              ))}
            </ul>
          </div>
        )}
        {run.status === 'running' && steers && (
          <Button className="w-full" onClick={() => setLeaving(true)}>
            Leave workflow
          </Button>
        )}
      </footer>
      {leaving && (
        <Confirm
          title={`Leave ${name}?`}
          verb="Leave"
          onConfirm={() => connection.request('send', { conversation, text: '/workflow leave' })}
          onClose={() => setLeaving(false)}
        >
          <p>
            The team keeps its work, and no further stage or review runs. Starting it again begins at the first stage.
          </p>
        </Confirm>
      )}
    </section>
  );
}
