import { Trash2 } from 'lucide-react';
import type { RoleList } from '../../shared/api/conversations.ts';
import type { Settings } from '../../shared/api/settings.ts';
import { inWorkspace, realWorkspace } from '../session/api.ts';
import { useWorkspace } from '../session/session.ts';
import { useApi } from '../session/use-api.ts';
import { askFirst } from '../ui/ask-first.tsx';
import { IconButton } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { Select } from '../ui/field.tsx';
import { Group } from '../ui/group.tsx';
import { HostList } from './hosts.tsx';
import { KeptApprovals } from './kept-approvals.tsx';
import { isVariable } from './key-field.tsx';
import { List, ListInput } from './list.tsx';
import { type Patch, WithSettings } from './resource.tsx';

export function Access() {
  const roles = useApi<RoleList>(inWorkspace('roles', useWorkspace())).body?.roles ?? [];
  return (
    <WithSettings>
      {({ trusted, grants, approvals }, change) => (
        <>
          <Group
            title="Trusted workspaces"
            about="Their own MCP servers run with all your rights, their hooks and rules apply, and their leader and reviewers replace yours."
          >
            <List
              noun="workspace"
              items={trusted.map((key) => ({ key }))}
              add={async (read) => {
                // Trust goes by real path.
                const workspace = await realWorkspace(read('path'));
                await change((now) => ({ trusted: [...new Set([...now.trusted, workspace])] }));
              }}
              remove={(gone) => change((now) => ({ trusted: now.trusted.filter((path) => path !== gone) }))}
            >
              <ListInput name="path" label="Folder to trust" />
            </List>
          </Group>
          <KeptApprovals approvals={approvals} change={change} />
          <Group
            title="Role grants"
            about="For unattended jobs: hosts that a role’s web tools reach unasked, and secrets that they may send there. No model sees a secret’s value."
          >
            {Object.entries(grants).map(([id, grant]) => (
              <Grant
                key={id}
                name={roles.find((role) => role.id === id)?.name ?? id}
                grant={grant}
                change={(edit) => change(async (now) => ({ grants: { [id]: await edit(now.grants[id] ?? NO_GRANT) } }))}
              />
            ))}
            <List noun="grant" items={[]} add={(read) => change({ grants: { [read('role')]: {} } })}>
              <Select
                name="role"
                aria-label="Role"
                required
                options={[
                  ['', 'Choose a role'],
                  ...roles.filter(({ id }) => !Object.hasOwn(grants, id)).map(({ id, name }) => [id, name] as const),
                ]}
              />
            </List>
          </Group>
        </>
      )}
    </WithSettings>
  );
}

type Granted = Settings['grants'][string];
const NO_GRANT: Granted = { hosts: [], secrets: {} };

interface GrantProps {
  name: string;
  grant: Granted;
  /** `edit` makes a patch from the grant as it is now. Null removes it. */
  change(edit: (now: Granted) => Promise<Patch | null>): Promise<void>;
}

const GONE_FOR_GOOD = 'Its saved value is erased, and cannot be brought back.';

function Grant({ name, grant: { hosts, secrets }, change }: GrantProps) {
  async function removeGrant(now: Granted): Promise<null> {
    const lost = [...now.hosts, ...Object.keys(now.secrets).map((key) => `the secret ${key}`)];
    if (lost.length > 0)
      await askFirst({
        title: `Remove the grant to ${name}?`,
        verb: 'Remove',
        text: `This erases ${lost.join(', ')}.`,
      });
    return null;
  }
  const setSecret = (key: string, value: string | null) =>
    change(async (now) => {
      const verb = value === null ? 'Remove' : 'Replace';
      if (Object.hasOwn(now.secrets, key))
        await askFirst({ title: `${verb} the secret ${key}?`, verb, text: GONE_FOR_GOOD });
      return { secrets: { [key]: value } };
    });
  return (
    <section aria-label={name} className="space-y-2.5">
      <header className="flex items-center justify-between gap-2">
        <h4 className="min-w-0 font-medium">{name}</h4>
        <IconButton icon={Trash2} label={`Remove the grant to ${name}`} onClick={() => attempt(change(removeGrant))} />
      </header>
      <HostList hosts={hosts} save={(edit) => change(async (now) => ({ hosts: edit(now.hosts) }))} />
      <List
        noun="secret"
        items={Object.entries(secrets).map(([key, value]) => ({
          key,
          text: `${key} = ${isVariable(value) ? value : '••••••'}`,
        }))}
        add={(read) => setSecret(read('name'), read('value'))}
        remove={(key) => setSecret(key, null)}
      >
        <ListInput name="name" label="Secret’s name" pattern="\s*\w+\s*" title="Letters, digits and underscores" />
        <ListInput name="value" label="Its value" type="password" />
      </List>
    </section>
  );
}
