import { PACKAGE_REGISTRIES } from '../../shared/api/package-registries.ts';
import type { Settings } from '../../shared/api/settings.ts';
import { SandboxNotice } from '../attention/sandbox-notice.tsx';
import { askFirst } from '../ui/ask-first.tsx';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { Group } from '../ui/group.tsx';
import { hostsIn } from './host-names.ts';
import { List, ListInput } from './list.tsx';
import { type Patch, WithSettings } from './resource.tsx';

async function restoreDefaults({ hosts }: Settings): Promise<Patch> {
  const added = hosts.filter((host) => !PACKAGE_REGISTRIES.includes(host));
  const removed = PACKAGE_REGISTRIES.filter((host) => !hosts.includes(host));
  const effects = [
    added.length > 0 && `This removes ${added.join(', ')}.`,
    removed.length > 0 && `Commands will again reach ${removed.join(', ')} unasked.`,
  ].filter(Boolean);
  if (effects.length > 0)
    await askFirst({ title: 'Restore the default hosts?', verb: 'Restore', text: effects.join(' ') });
  return { hosts: null };
}

export const Hosts = () => (
  <WithSettings>
    {({ hosts }, change) => (
      <>
        <SandboxNotice />
        <Group
          title="Reached without asking"
          about="By commands in the sandbox. Any other host needs your approval."
          action={<Button onClick={() => attempt(change(restoreDefaults))}>Restore defaults</Button>}
        >
          <HostList hosts={hosts} save={(edit) => change((now) => ({ hosts: edit(now.hosts) }))} />
        </Group>
      </>
    )}
  </WithSettings>
);

interface HostListProps {
  hosts: string[];
  save(edit: (hosts: string[]) => string[]): Promise<unknown>;
}

export function HostList({ hosts, save }: HostListProps) {
  return (
    <List
      noun="host"
      items={hosts.map((key) => ({ key }))}
      add={(read) => save((now) => [...new Set([...now, ...hostsIn(read('hosts'))])])}
      remove={(gone) => save((now) => now.filter((host) => host !== gone))}
    >
      <ListInput name="hosts" label="Host" placeholder="example.com, *.example.com or example.com:8443" />
    </List>
  );
}
