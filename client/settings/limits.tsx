import { TEAM_LIMITS, type TeamLimit } from '../../shared/api/limits.ts';
import { MODES } from '../../shared/api/modes.ts';
import { PERMISSION_MODES } from '../../shared/protocol/names.ts';
import { session } from '../session/session.ts';
import { Group } from '../ui/group.tsx';
import { WithSettings } from './resource.tsx';
import { Retention } from './retention.tsx';
import { NumberRow, SelectRow } from './rows.tsx';

export function Limits() {
  const inEffect = session.use('status')?.permissions;
  return (
    <WithSettings>
      {({ permissions, supervision, limits, retentionDays }, change) => (
        <>
          <Group title="New conversations">
            <SelectRow
              label="Permission mode"
              hint={
                inEffect && inEffect !== permissions
                  ? `Muster was started with --permissions ${inEffect}, which comes first.`
                  : MODES[permissions].meaning
              }
              value={permissions}
              options={PERMISSION_MODES.map((mode) => [mode, MODES[mode].label])}
              save={(permissions) => change({ permissions })}
            />
            <SelectRow
              label="Supervision"
              hint="What wakes the leader. Every round costs more tokens."
              value={supervision}
              options={[
                ['results', 'Results'],
                ['every-round', 'Every round'],
              ]}
              save={(supervision) => change({ supervision })}
            />
          </Group>
          <Group
            title="Limits"
            about="They also hold for teams that are at work. Empty a field to restore its default."
          >
            {Object.entries(TEAM_LIMITS).map(([key, { label, meaning }]) => (
              <NumberRow
                key={key}
                label={label}
                hint={meaning}
                value={limits[key as TeamLimit]}
                save={(value) => change({ limits: { [key]: value } })}
              />
            ))}
          </Group>
          <Retention days={retentionDays} change={change} />
        </>
      )}
    </WithSettings>
  );
}
