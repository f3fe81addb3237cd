import { CirclePause } from 'lucide-react';
import { whyNotSteer } from '../../shared/protocol/rights.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { openDialog } from '../app/layout.ts';
import { goToPage } from '../app/route.ts';
import { retold, you, youAreAtLeast } from '../people/you.ts';
import { connection, session } from '../session/session.ts';
import { ModelChip } from '../start/model-chip.tsx';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorText, numberIn } from '../ui/field.tsx';
import { useAction } from '../ui/use-action.ts';

/** A multiple of the budget that leaves at least half of it to spend. */
const raised = (budget: number, spent: number): number => Number((budget * Math.round(spent / budget + 1)).toFixed(4));

/** Why the team has stopped, and whatever would let it go on. */
export function PauseCard({ conversation, state }: { conversation: string; state: TeamState }) {
  const { paused = '', budget, budgetUsd, spent, usage, agents, demo, unpriced } = state;
  const { busy, error, run, submit } = useAction();
  const unconnected = !session.use('status')?.model && !demo;
  const spentUsd = usage.usd ?? 0;
  // Its last model call failed, and no other attempt is due.
  const failing = agents.find(({ attempts, retryAt }) => attempts > 0 && !retryAt);

  const resume = (form: FormData) =>
    connection.request('resume', {
      conversation,
      budget: { tokens: numberIn(form, 'tokens'), usd: numberIn(form, 'usd') },
    });
  async function switchTo(agent: string, model: string): Promise<void> {
    await connection.request('switch', { conversation, agent, model, everywhere: true });
    await connection.request('resume', { conversation });
  }

  const reason = (
    <p className="min-w-0 grow self-start">
      <span className="font-medium">Paused.</span> {retold(paused, state)}
    </p>
  );
  if (whyNotSteer(you(), state))
    return (
      <Banner icon={CirclePause} tone="warn">
        {reason}
      </Banner>
    );
  const owns = youAreAtLeast('owner');
  return (
    <Banner icon={CirclePause} tone="warn">
      <form onSubmit={submit(resume)} className="flex flex-wrap items-center justify-end gap-x-2 gap-y-4 not-last:mb-3">
        {reason}
        <div className="-my-1.5 flex min-w-0 flex-wrap items-center justify-end gap-2">
          {budget !== undefined && spent >= budget && (
            <NewTotal name="tokens" unit="tokens" min={spent + 1} value={raised(budget, spent)} />
          )}
          {budgetUsd !== undefined && spentUsd >= budgetUsd && (
            <NewTotal name="usd" unit="dollars" min={spentUsd} value={raised(budgetUsd, spentUsd)} />
          )}
          {unconnected && owns && <Button onClick={() => openDialog('model')}>Connect a model</Button>}
          {failing && !unconnected && (
            <ModelChip none="Switch model" onChange={(model) => run(() => switchTo(failing.name, model))} />
          )}
          {unpriced && owns && <Button onClick={() => goToPage('settings', 'models')}>Set prices</Button>}
          <Button type="submit" look="primary" disabled={busy}>
            Resume
          </Button>
        </div>
      </form>
      <ErrorText>{error}</ErrorText>
    </Banner>
  );
}

function NewTotal({ name, unit, min, value }: { name: string; unit: string; min: number; value: number }) {
  return (
    <label className="flex items-center gap-2 whitespace-nowrap text-muted">
      New total in {unit}
      <input
        name={name}
        type="number"
        required
        min={min}
        step={name === 'usd' ? 'any' : 1}
        defaultValue={value}
        className="field h-8 w-24 text-ink sm:w-28"
      />
    </label>
  );
}
