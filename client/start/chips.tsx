import { Folder, Gauge, GitBranch, Plus, User, Users, Workflow } from 'lucide-react';
import type { SubmitEvent } from 'react';
import type { RoleList } from '../../shared/api/conversations.ts';
import type { WorkflowList } from '../../shared/api/library/workflows.ts';
import type { Budget } from '../../shared/protocol/commands.ts';
import { goToPage } from '../app/route.ts';
import { you, youAreAtLeast } from '../people/you.ts';
import { realWorkspace } from '../session/api.ts';
import { session } from '../session/session.ts';
import { Button, MenuItem } from '../ui/button.tsx';
import { Chip, Option } from '../ui/chip.tsx';
import { ErrorText, Field, numberIn, textIn } from '../ui/field.tsx';
import { folderName } from '../ui/format.ts';
import { PopoverHeading } from '../ui/popover.tsx';
import { useAction } from '../ui/use-action.ts';
import { leadsTeam, startingRoles } from './roles.ts';

interface Choice<Value> {
  value: Value;
  onChange(value: Value): void;
}

export function RoleChip({ value, onChange, roles }: Choice<string | undefined> & { roles: RoleList['roles'] }) {
  const nameOf = (id?: string) => (id === '*' ? 'any role' : (roles.find((role) => role.id === id)?.name ?? id));
  const teams = startingRoles(roles).filter(leadsTeam);
  const solo = startingRoles(roles).filter((role) => !leadsTeam(role));
  return (
    <Chip
      icon={solo.some(({ id }) => id === value) ? User : Users}
      label="Who works"
      value={nameOf(value) ?? 'Team'}
      marked={Boolean(value)}
      className="sm:w-96"
    >
      <Option
        chosen={!value}
        hint="A leader plans the job and assigns it to members."
        onClick={() => onChange(undefined)}
      >
        Team
      </Option>
      {teams.map(({ id, name, delegates }) => (
        <Option
          key={id}
          chosen={id === value}
          hint={`A leader with ${delegates.map(nameOf).join(', ')}.`}
          onClick={() => onChange(id)}
        >
          {name}
        </Option>
      ))}
      {youAreAtLeast('owner') && (
        <MenuItem icon={Plus} onClick={() => goToPage('studio', 'new-team')}>
          New team
        </MenuItem>
      )}
      <PopoverHeading>Solo</PopoverHeading>
      {solo.map(({ id, name, description }) => (
        <Option key={id} chosen={id === value} hint={description} onClick={() => onChange(id)}>
          {name}
        </Option>
      ))}
    </Chip>
  );
}

export function WorkflowChip({
  value,
  onChange,
  workflows,
}: Choice<string | undefined> & Pick<WorkflowList, 'workflows'>) {
  return (
    <Chip icon={Workflow} label="Workflow" value={value ?? 'No workflow'} marked={Boolean(value)} className="sm:w-96">
      <Option chosen={!value} hint="The team decides how to go about the job." onClick={() => onChange(undefined)}>
        No workflow
      </Option>
      <PopoverHeading>Stages and reviews that Muster holds the team to</PopoverHeading>
      {workflows.map(({ name, description }) => (
        <Option key={name} chosen={name === value} hint={description} onClick={() => onChange(name)}>
          {name}
        </Option>
      ))}
    </Chip>
  );
}

export function WorkspaceChip({ value, onChange }: Choice<string>) {
  return (
    <Chip icon={Folder} label="Workspace" value={folderName(value)} className="sm:w-96">
      <Workspaces value={value} onChange={onChange} />
    </Chip>
  );
}

export const BranchSwitch = ({ value, onChange }: Choice<boolean>) => (
  <button
    type="button"
    role="switch"
    aria-checked={value}
    title="The team works in a checkout of its own, and your folder stays as it is"
    onClick={() => onChange(!value)}
    className="flex h-7 items-center gap-1.5 rounded-md px-1.5 text-sm font-medium text-muted hover:bg-wash aria-checked:bg-accent/12 aria-checked:text-accent"
  >
    <GitBranch className="size-3.5" /> Own branch
    <span className={`flex h-3 w-5 rounded-full p-0.5 ${value ? 'justify-end bg-accent' : 'bg-muted/50'}`}>
      <span className="size-2 rounded-full bg-page" />
    </span>
  </button>
);

function Workspaces({ value, onChange }: Choice<string>) {
  const { error, submit } = useAction();
  const used = session.use('conversations').flatMap(({ demo, workspace }) => (demo ? [] : workspace));
  const listed = you().workspaces;
  const known = listed ?? [...new Set([value, session.use('status')?.workspace ?? value, ...used])].slice(0, 6);
  function open(event: SubmitEvent<HTMLFormElement>): void {
    const form = event.currentTarget;
    submit(async (fields) => {
      onChange(await realWorkspace(textIn(fields, 'path') ?? ''));
      close(form);
    })(event);
  }
  return (
    <>
      {known.map((path) => (
        <Option key={path} chosen={path === value} hint={path} onClick={() => onChange(path)}>
          {folderName(path)}
        </Option>
      ))}
      {!listed && (
        <form onSubmit={open} className="mt-1 space-y-2 border-t p-2">
          <div className="grid grid-cols-[1fr_auto] items-end gap-2">
            <Field label="Another folder" name="path" required placeholder="Its path on Muster’s machine" />
            <Button type="submit">Use</Button>
          </div>
          <ErrorText>{error}</ErrorText>
        </form>
      )}
    </>
  );
}

export function BudgetChip({ value = {}, onChange }: Choice<Budget | undefined>) {
  const { tokens, usd } = value;
  const parts = [
    usd && `$${usd.toLocaleString('en', { maximumFractionDigits: 6 })}`,
    tokens && `${tokens.toLocaleString('en')} tokens`,
  ].filter(Boolean);
  function set(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    onChange({ tokens: numberIn(form, 'tokens'), usd: numberIn(form, 'usd') });
    close(event.currentTarget);
  }
  return (
    <Chip icon={Gauge} label="Budget" value={parts.join(' or ') || 'No budget'} marked={parts.length > 0}>
      <form onSubmit={set} className="grid grid-cols-2 gap-2 p-2">
        <Field label="Dollars" name="usd" type="number" min={0.0001} step="any" defaultValue={usd} />
        <Field label="Tokens" name="tokens" max={Number.MAX_SAFE_INTEGER} type="number" min={1} defaultValue={tokens} />
        <p className="col-span-2 text-xs text-muted">
          The team pauses at whichever comes first, and you can raise it. Dollars need the model’s prices.
        </p>
        <Button type="submit" className="col-span-2">
          Set budget
        </Button>
      </form>
    </Chip>
  );
}

const close = (inside: Element): void => inside.closest<HTMLElement>('[popover]')?.hidePopover();
