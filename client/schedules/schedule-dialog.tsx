import { useState } from 'react';
import type { RoleList } from '../../shared/api/conversations.ts';
import type { LibraryView } from '../../shared/api/models.ts';
import { MODES } from '../../shared/api/modes.ts';
import type { Schedule } from '../../shared/api/schedules.ts';
import { choosableIn } from '../../shared/client/model-names.ts';
import { LEADER_ROLE, PERMISSION_MODES, type PermissionMode } from '../../shared/protocol/names.ts';
import { inWorkspace, readApi } from '../session/api.ts';
import { session, useWorkspace } from '../session/session.ts';
import { useApi } from '../session/use-api.ts';
import { startingRoles } from '../start/roles.ts';
import { askIfChanged } from '../ui/ask-first.tsx';
import { Field, LinesField, More, numberIn, type Options, SelectField, textIn } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Tick } from '../ui/tick.tsx';
import { useWorkflows } from '../workflow/use-workflows.ts';
import { TimingFields } from './timing-fields.tsx';
import { changeSchedules } from './use-schedules.ts';

const TEXTS = ['name', 'task', 'when', 'role', 'workflow', 'model', 'workspace', 'permissions'];

type Trigger = 'time' | 'webhook' | 'both';
const TRIGGERS: Options<Trigger> = [
  ['time', 'The time'],
  ['webhook', 'A webhook'],
  ['both', 'The time or a webhook'],
];

function triggerOf(saved?: Schedule): Trigger {
  if (!saved?.webhook) return 'time';
  return saved.when ? 'both' : 'webhook';
}

const fieldsIn = (form: FormData, trigger: Trigger): object => ({
  webhook: trigger !== 'time' || undefined,
  branch: form.has('branch') || undefined,
  ...Object.fromEntries(TEXTS.map((name) => [name, textIn(form, name)])),
  // The history shows its times in this zone, so a schedule with no time has one too.
  timeZone: textIn(form, 'timeZone') ?? new Intl.DateTimeFormat().resolvedOptions().timeZone,
  budget: { tokens: numberIn(form, 'tokens'), usd: numberIn(form, 'usd') },
});

/** What the form sets, and not what runs change. */
const termsOf = ({ paused, nextAt, problem, waiting, url, runs, ...terms }: Schedule): object => terms;

/** Without `saved`, it makes a new one. */
export function ScheduleDialog({ saved, onClose }: { saved?: Schedule; onClose(): void }) {
  const here = useWorkspace();
  const usual = session.use('status')?.permissions ?? 'workspace';
  const [workspace, setWorkspace] = useState(saved?.workspace ?? here);
  const [mode, setMode] = useState(saved?.permissions ?? usual);
  const [trigger, setTrigger] = useState(triggerOf(saved));
  const roles = useApi<RoleList>(inWorkspace('roles', workspace)).body?.roles ?? [];
  const { workflows } = useWorkflows(workspace);
  const models = choosableIn(useApi<LibraryView>('models').body);
  async function save(form: FormData): Promise<void> {
    if (!saved) return changeSchedules('', 'POST', fieldsIn(form, trigger));
    const now = (await readApi<{ schedules: Schedule[] }>('schedules')).schedules.find(({ id }) => id === saved.id);
    if (!now) throw new Error('This schedule has been deleted. Copy what you need from here, and make a new one.');
    await askIfChanged(saved.name, termsOf(saved), termsOf(now));
    await changeSchedules(`/${saved.id}`, 'PUT', fieldsIn(form, trigger));
  }
  return (
    <FormDialog title={saved ? `Edit ${saved.name}` : 'New schedule'} onSubmit={save} onClose={onClose}>
      <Field label="Name" name="name" required maxLength={100} defaultValue={saved?.name} />
      <LinesField
        prose
        label="Task"
        name="task"
        required
        defaultValue={saved?.task}
        placeholder="Say all that it needs: nobody will answer its questions."
      />
      <SelectField
        label="Started by"
        options={TRIGGERS}
        value={trigger}
        onChange={({ target }) => setTrigger(target.value as Trigger)}
        hint={
          trigger === 'time'
            ? undefined
            : 'Each delivery starts a run. The team reads its payload as data, never as your words.'
        }
      />
      {trigger !== 'webhook' && <TimingFields saved={saved} />}
      <div className="grid grid-cols-2 gap-3">
        <Choice
          label="Run by"
          name="role"
          saved={saved?.role === LEADER_ROLE ? undefined : saved?.role}
          none="The whole team"
          options={startingRoles(roles).map(({ id, name }) => [id, name])}
        />
        <SelectField
          label="Mode"
          name="permissions"
          value={mode}
          onChange={({ target }) => setMode(target.value as PermissionMode)}
          options={PERMISSION_MODES.map((each) => [each, MODES[each].label])}
        />
      </div>
      <p className="-mt-2 text-xs text-muted">{MODES[mode].meaning}</p>
      <Tick name="branch" defaultChecked={saved?.branch}>
        Give each run its own branch, and leave the workspace as it is
      </Tick>
      <More>
        <Field
          label="Workspace"
          name="workspace"
          defaultValue={workspace}
          onBlur={({ target }) => setWorkspace(target.value.trim())}
        />
        <div className="grid grid-cols-2 gap-3">
          <Choice label="Workflow" name="workflow" saved={saved?.workflow} none="None" options={named(workflows)} />
          <Choice label="Model" name="model" saved={saved?.model} none="The default" options={named(models)} />
          <Field label="Tokens for a run" name="tokens" type="number" min={1} defaultValue={saved?.budget?.tokens} />
          <Field
            label="Dollars for a run"
            name="usd"
            type="number"
            min={0}
            step="any"
            defaultValue={saved?.budget?.usd}
          />
        </div>
      </More>
    </FormDialog>
  );
}

const named = (items: { name: string }[]): Options => items.map(({ name }) => [name, name]);

/** What is chosen stays on offer, so that a list that is late, or lacks it, cannot change the schedule. */
function Choice({
  saved = '',
  none,
  options,
  ...field
}: {
  label: string;
  name: string;
  saved?: string;
  none: string;
  options: Options;
}) {
  const [value, setValue] = useState(saved);
  const offered: Options = [['', none], ...options];
  if (!offered.some(([each]) => each === value)) offered.push([value, value]);
  return <SelectField {...field} options={offered} value={value} onChange={({ target }) => setValue(target.value)} />;
}
