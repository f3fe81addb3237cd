import type { TeamState } from '../../shared/state/team-state.ts';
import { RuleList } from '../attention/rule-list.tsx';
import { useCommand } from '../conversation/context.ts';
import { Button } from '../ui/button.tsx';
import { PopoverHeading } from '../ui/popover.tsx';
import { ModeChip } from './mode-chip.tsx';

export function Permissions({ state: { permissions, rules } }: { state: TeamState }) {
  const command = useCommand();
  return (
    <ModeChip terse mode={permissions} onChange={(permissions) => command('configure', { permissions })}>
      {rules.length > 0 && (
        <>
          <PopoverHeading>Allowed for this conversation</PopoverHeading>
          <div className="space-y-2 px-2 pt-1 pb-2">
            <RuleList rules={rules} />
            <Button data-closes small className="w-full" onClick={() => command('configure', { forget: true })}>
              Forget these
            </Button>
          </div>
        </>
      )}
    </ModeChip>
  );
}
