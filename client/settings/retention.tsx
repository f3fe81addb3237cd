import { useState } from 'react';
import { Confirm } from '../ui/form-dialog.tsx';
import { counted } from '../ui/format.ts';
import { Group } from '../ui/group.tsx';
import type { Change } from './resource.tsx';
import { SelectRow } from './rows.tsx';

const USUAL_DAYS = [7, 30, 90, 365];

/** How long conversations are kept. Any period but for ever asks first, since what it deletes is gone. */
export function Retention({ days, change }: { days?: number; change: Change }) {
  const [wanted, setWanted] = useState<number>();
  const periods = [...new Set([...USUAL_DAYS, ...(days ? [days] : [])])].sort((a, b) => a - b);
  return (
    <>
      <Group title="Old conversations">
        <SelectRow
          label="Keep them"
          hint="Counted from a conversation’s last event. One that is at work is never deleted."
          value={String(days ?? '')}
          options={[
            ['', 'For ever'],
            ...periods.map((period) => [String(period), `For ${counted(period, 'day')}`] as const),
          ]}
          save={async (period) => (period ? setWanted(Number(period)) : change({ retentionDays: null }))}
        />
      </Group>
      {wanted && (
        <Confirm
          title={`Keep conversations for ${counted(wanted, 'day')}?`}
          verb="Delete older ones"
          onConfirm={() => change({ retentionDays: wanted })}
          onClose={() => setWanted(undefined)}
        >
          <p>
            From now on, anyone’s conversation that has been quiet for longer is erased for good. The files in its
            workspace stay.
          </p>
        </Confirm>
      )}
    </>
  );
}
