import { SandboxNotice } from '../start/notices.tsx';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { Group } from '../ui/group.tsx';
import { List, ListInput } from './list.tsx';
import { WithSettings } from './resource.tsx';

export const Hosts = () => (
  <WithSettings>
    {({ hosts }, change) => (
      <>
        <SandboxNotice />
        <Group
          title="Reached without asking"
          about="By commands in the sandbox. Any other host needs your approval."
          action={<Button onClick={() => attempt(change({ hosts: null }))}>Restore defaults</Button>}
        >
          <HostList hosts={hosts} save={(hosts) => change({ hosts })} />
        </Group>
      </>
    )}
  </WithSettings>
);

/** People paste whole addresses, of which only the host counts. */
const hostOf = (text: string): string =>
  text
    .replace(/^\w+:\/\//, '')
    .replace(/\/.*/, '')
    .toLowerCase();

export function HostList({ hosts, save }: { hosts: string[]; save(hosts: string[]): Promise<unknown> }) {
  return (
    <List
      noun="host"
      items={hosts.map((key) => ({ key }))}
      add={(read) =>
        save([
          ...new Set([
            ...hosts,
            ...read('hosts')
              .split(/[\s,]+/)
              .filter(Boolean)
              .map(hostOf),
          ]),
        ])
      }
      remove={(gone) => save(hosts.filter((host) => host !== gone))}
    >
      <ListInput name="hosts" label="Host" placeholder="example.com, *.example.com or example.com:8443" />
    </List>
  );
}
