import { useId, useState } from 'react';
import type { RoleList } from '../../shared/api.ts';
import type { LibraryView } from '../../shared/api-models.ts';
import type { Schedule } from '../../shared/api-schedules.ts';
import type { WorkflowList } from '../../shared/api-workflows.ts';
import { LEADER_ROLE, PERMISSION_MODES, type PermissionMode } from '../../shared/names.ts';
import { session, useWorkspace } from '../session/session.ts';
import { useApi } from '../session/use-api.ts';
import type { Options } from '../settings/controls.tsx';
import { More, SelectField } from '../settings/fields.tsx';
import { MODES } from '../start/modes.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { ErrorText, Field, numberIn, textIn } from '../ui/field.tsx';
import { useAction } from '../ui/use-action.ts';
import { TimingFields } from './timing-fields.tsx';
import { changeSchedules } from './use-schedules.ts';

const TEXTS = ['name', 'task', 'when', 'timeZone', 'role', 'workflow', 'model', 'workspace', 'permissions'];

const fieldsIn = (form: FormData): object => ({
  ...Object.fromEntries(TEXTS.map((name) => [name, textIn(form, name)])),
  budget: { tokens: numberIn(form, 'tokens'), usd: numberIn(form, 'usd') },
});

/** Without `saved`, it makes a new one. */
export function ScheduleDialog({ saved, onClose }: { saved?: Schedule; onClose(): void }) {
  const here = useWorkspace();
  const usual = session.use('status')?.permissions ?? 'workspace';
  const [workspace, setWorkspace] = useState(saved?.workspace ?? here);
  const [mode, setMode] = useState(saved?.permissions ?? usual);
  const query = `?workspace=${encodeURIComponent(workspace)}`;
  const roles = useApi<RoleList>(`roles${query}`).body?.roles ?? [];
  const workflows = useApi<WorkflowList>(`workflows${query}`).body?.workflows ?? [];
  const models = useApi<LibraryView>('models').body?.models ?? [];
  const { busy, error, submit } = useAction();
  const task = useId();
  const save = (form: FormData) =>
    saved ? changeSchedules(`/${saved.id}`, 'PUT', fieldsIn(form)) : changeSchedules('', 'POST', fieldsIn(form));
  return (
    <Dialog title={saved ? `Edit ${saved.name}` : 'New schedule'} onClose={onClose}>
      <form onSubmit={submit((form) => save(form).then(onClose))} className="space-y-3">
        <Field label="Name" name="name" required maxLength={100} defaultValue={saved?.name} />
        <div className="text-sm">
          <label htmlFor={task} className="mb-1 block font-medium">
            Task
          </label>
          <textarea
            id={task}
            name="task"
            required
            defaultValue={saved?.task}
            placeholder="Say all that it needs: nobody will answer its questions."
            className="field block max-h-48 min-h-16 resize-none field-sizing-content"
          />
        </div>
        <TimingFields saved={saved} />
        <div className="grid grid-cols-2 gap-3">
          <Choice
            label="Run by"
            name="role"
            saved={saved?.role === LEADER_ROLE ? undefined : saved?.role}
            none="The whole team"
            options={roles.filter(({ id }) => id !== LEADER_ROLE).map(({ id, name }) => [id, name])}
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
        <ErrorText>{error}</ErrorText>
        <div className="flex justify-end">
          <Button type="submit" look="primary" disabled={busy}>
            Save
          </Button>
        </div>
      </form>
    </Dialog>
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
