import { Trash2 } from 'lucide-react';
import type { RoleList } from '../../shared/api.ts';
import type { Settings } from '../../shared/settings.ts';
import { inWorkspace, realWorkspace } from '../session/api.ts';
import { useWorkspace } from '../session/session.ts';
import { useApi } from '../session/use-api.ts';
import { IconButton } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { Select } from '../ui/field.tsx';
import { Group } from '../ui/group.tsx';
import { HostList } from './hosts.tsx';
import { isVariable } from './key-field.tsx';
import { List, ListInput } from './list.tsx';
import { type Change, WithSettings } from './resource.tsx';

export function Access() {
  const roles = useApi<RoleList>(inWorkspace('roles', useWorkspace())).body?.roles ?? [];
  return (
    <WithSettings>
      {({ trusted, grants }, change) => (
        <>
          <Group
            title="Trusted workspaces"
            about="Their own MCP servers run with all your rights, and their leader and reviewers replace yours."
          >
            <List
              noun="workspace"
              items={trusted.map((key) => ({ key }))}
              add={async (read) => {
                // Trust goes by real path.
                const workspace = await realWorkspace(read('path'));
                await change({ trusted: [...new Set([...trusted, workspace])] });
              }}
              remove={(gone) => change({ trusted: trusted.filter((path) => path !== gone) })}
            >
              <ListInput name="path" label="Folder to trust" pattern=".*\S.*" />
            </List>
          </Group>
          <Group
            title="Role grants"
            about="For unattended jobs: hosts that a role’s web tools reach unasked, and secrets that they may send there. No model sees a secret’s value."
          >
            {Object.entries(grants).map(([id, grant]) => (
              <Grant
                key={id}
                name={roles.find((role) => role.id === id)?.name ?? id}
                grant={grant}
                change={(patch) => change({ grants: { [id]: patch } })}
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

interface GrantProps {
  name: string;
  grant: Settings['grants'][string];
  change(patch: object | null): ReturnType<Change>;
}

function Grant({ name, grant: { hosts, secrets }, change }: GrantProps) {
  return (
    <section aria-label={name} className="space-y-2.5">
      <header className="flex items-center justify-between gap-2">
        <h4 className="min-w-0 font-medium">{name}</h4>
        <IconButton icon={Trash2} label={`Remove the grant to ${name}`} onClick={() => attempt(change(null))} />
      </header>
      <HostList hosts={hosts} save={(hosts) => change({ hosts })} />
      <List
        noun="secret"
        items={Object.entries(secrets).map(([key, value]) => ({
          key,
          text: `${key} = ${isVariable(value) ? value : '••••••'}`,
        }))}
        add={(read) => change({ secrets: { [read('name')]: read('value') } })}
        remove={(key) => change({ secrets: { [key]: null } })}
      >
        <ListInput name="name" label="Secret’s name" pattern="\s*\w+\s*" title="Letters, digits and underscores" />
        <ListInput name="value" label="Its value" type="password" />
      </List>
    </section>
  );
}
