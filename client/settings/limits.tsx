import { MODES } from '../../shared/api/modes.ts';
import type { Settings } from '../../shared/api/settings.ts';
import { PERMISSION_MODES } from '../../shared/protocol/names.ts';
import { session } from '../session/session.ts';
import { Group } from '../ui/group.tsx';
import { WithSettings } from './resource.tsx';
import { Retention } from './retention.tsx';
import { NumberRow, SelectRow } from './rows.tsx';

const LIMITS: Record<keyof Settings['limits'], [label: string, hint: string]> = {
  workingMembers: ['Members at work', 'How many work at once. The rest queue.'],
  liveMembers: ['Team size', 'Members that have not been dismissed.'],
  depth: ['Delegation depth', 'Levels below the leader.'],
  maxTurns: ['Model calls', 'For one task or message, unless the role or task says otherwise.'],
  unattendedTokens: ['Unattended tokens', 'Spent since you last spoke, in a conversation with no budget.'],
  attempts: ['Attempts', 'At a model call that keeps failing.'],
  repeatedCalls: ['Repeated calls', 'The same call with the same result this often stops an agent.'],
  messagesWithoutProgress: ['Messages without progress', 'This many among agents pause the conversation.'],
  askSeconds: ['Seconds to wait for an answer', 'When one agent asks another.'],
  commandMemoryPercent: ['Memory of a command', "In percent of the computer's."],
  commandProcesses: ['Processes of a command', 'Threads count too.'],
  temporaryMegabytes: ['Temporary files', "Megabytes in a conversation's own /tmp and home folder."],
};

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
            {Object.entries(LIMITS).map(([key, [label, hint]]) => (
              <NumberRow
                key={key}
                label={label}
                hint={hint}
                value={limits[key as keyof typeof LIMITS]}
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
