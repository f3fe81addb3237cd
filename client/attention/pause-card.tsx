import { CirclePause } from 'lucide-react';
import type { TeamState } from '../../shared/team-state.ts';
import { useCommand } from '../conversation/context.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';

export function PauseCard({ state: { paused, budget, spent } }: { state: TeamState }) {
  const command = useCommand();
  function resume(form: FormData): void {
    const tokens = Number(form.get('tokens'));
    command('resume', tokens ? { budget: { tokens } } : {});
  }
  return (
    <Banner icon={CirclePause} tone="warn">
      <form action={resume} className="flex flex-wrap items-center justify-end gap-x-3 gap-y-2">
        <p className="min-w-0 grow basis-52 self-start">
          <span className="font-medium">Paused.</span> {paused}
        </p>
        {budget !== undefined && spent >= budget && (
          <label className="flex items-center gap-2 whitespace-nowrap text-muted">
            New total in tokens
            <input
              name="tokens"
              type="number"
              required
              min={spent + 1}
              defaultValue={spent + budget}
              className="field w-28 text-ink"
            />
          </label>
        )}
        <Button type="submit" look="primary" className="-my-1.5">
          Resume
        </Button>
      </form>
    </Banner>
  );
}
