import { sameName } from '../../shared/protocol/names.ts';
import { List, ListInput } from '../settings/list.tsx';
import { changeSettings, WithSettings } from '../settings/resource.tsx';
import { SwitchRow } from '../settings/rows.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Select } from '../ui/field.tsx';
import { Group } from '../ui/group.tsx';
import type { Definitions } from './definitions.ts';

export function SkillSwitch({
  name,
  enabled,
  onChanged,
}: {
  name: string;
  enabled: boolean;
  onChanged(): Promise<unknown>;
}) {
  async function save(on: boolean): Promise<void> {
    await changeSettings(({ skills }) => {
      const others = skills.disabled.filter((other) => !sameName(other, name));
      return { skills: { disabled: on ? others : [...others, name] } };
    });
    await onChanged();
  }
  return (
    <div className="mr-1 text-sm [&_.flex]:gap-2">
      <SwitchRow label="Enabled" value={enabled} save={save} />
    </div>
  );
}

export function SkillSettings({ definitions, onClose }: { definitions: Definitions; onClose(): void }) {
  const active = definitions.entries?.filter(({ state }) => state === 'active') ?? [];
  return (
    <Dialog title="Suggestions and guards" onClose={onClose}>
      <WithSettings>
        {({ skills: { suggest, guards } }, change) => (
          <div className="space-y-5">
            <div className="rounded-xl border px-4 py-3 text-sm">
              <SwitchRow
                label="Suggest skills"
                hint="Point out to agents the skills that seem to fit their work."
                value={suggest}
                save={(suggest) => change({ skills: { suggest } })}
              />
            </div>
            <Group title="Guards" about="An agent must read the skill before it uses the tool.">
              <List
                noun="guard"
                items={Object.entries(guards).map(([key, skill]) => ({ key, text: `${key} needs ${skill}` }))}
                add={(read) => change({ skills: { guards: { [read('tool')]: read('skill') } } })}
                remove={(tool) => change({ skills: { guards: { [tool]: null } } })}
              >
                <ListInput name="tool" label="Tool or pattern" placeholder="Tool" />
                <Select
                  name="skill"
                  aria-label="Skill"
                  required
                  options={[['', 'Choose a skill'], ...active.map(({ name }) => [name, name] as const)]}
                />
              </List>
            </Group>
          </div>
        )}
      </WithSettings>
    </Dialog>
  );
}
