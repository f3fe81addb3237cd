import { Pencil, Plug, Plus, Trash2 } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { McpList, McpServer } from '../../shared/api/mcp.ts';
import { Exact } from '../calls/exact.tsx';
import { inWorkspace } from '../session/api.ts';
import { useWorkspace } from '../session/session.ts';
import { TrustOffer } from '../set-up/trust-offer.tsx';
import { RefusedFiles } from '../start/notices.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Empty, Loading } from '../ui/empty.tsx';
import { attempt } from '../ui/failure.tsx';
import { ErrorText } from '../ui/field.tsx';
import { Fold } from '../ui/fold.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { counted, folderName } from '../ui/format.ts';
import { Group } from '../ui/group.tsx';
import { Tag, type Tone } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { WaitingChanges } from '../waiting/waiting-changes.tsx';
import { McpDialog } from './mcp-dialog.tsx';
import { beginSignIn, lastSignIn } from './mcp-sign-in.ts';
import { changeSettings, Resource } from './resource.tsx';
import { SwitchRow } from './rows.tsx';

/** A change to the server `name`. */
type Ask = (name: string, method: string, body?: object) => Promise<void>;

export function McpServers() {
  const workspace = useWorkspace();
  const list = inWorkspace('mcp', workspace);
  const [adding, setAdding] = useState(false);
  if (lastSignIn.use('isFinishing')) return <Loading />;
  return (
    <Resource<McpList> path={list}>
      {({ enabled, servers, refused }, write, show) => {
        const routeOf = ({ name, role = '' }: Pick<McpServer, 'name' | 'role'>, below = '') =>
          `mcp/${encodeURIComponent(name)}${below}?${new URLSearchParams({ workspace, role })}`;
        const ask: Ask = (name, method, body) => write(routeOf({ name }), method, body);
        return (
          <>
            <Group title="Tools from other programs">
              <SwitchRow
                label="Use MCP servers"
                hint="While this is off, none runs and no agent has their tools."
                value={enabled}
                save={(enabled) => changeSettings({ mcp: { enabled } }).then(() => write(list))}
              />
            </Group>
            <WaitingChanges workspace={workspace} onDecided={() => attempt(show(list))} />
            <TrustOffer key={String(enabled)} workspace={workspace} onTrusted={() => attempt(show(list))} />
            <Group
              title="Servers"
              about={`Yours, and those that come with plugins, roles and the folder “${folderName(workspace)}”.`}
              action={
                <Button onClick={() => setAdding(true)}>
                  <Plus className="size-3.5" /> Add a server
                </Button>
              }
            >
              <SignInFault key={servers.filter(({ signedIn }) => signedIn).length} />
              {servers.length === 0 && (
                <Empty icon={Plug} title="No server yet">
                  Add a command or an address. Roles that are granted its tools get them at once.
                </Empty>
              )}
              {servers.map((server) => (
                <Server
                  key={`${server.file} ${server.role} ${server.name}`}
                  server={server}
                  ask={ask}
                  connect={() => show(routeOf(server, '/connect'), 'POST')}
                  signIn={() => beginSignIn(routeOf(server, '/sign-in'))}
                  signOut={() => show(routeOf(server, '/sign-in'), 'DELETE')}
                />
              ))}
            </Group>
            <RefusedFiles
              title="These could not be used"
              refused={refused.map(({ file, name, reason }) => ({
                file,
                reason: name ? `${name}: ${reason}` : reason,
              }))}
            />
            {adding && <McpDialog save={(name, entry) => ask(name, 'PUT', entry)} onClose={() => setAdding(false)} />}
          </>
        );
      }}
    </Resource>
  );
}

/** Why the last sign-in failed. That is forgotten when you leave the page, or when its `key` changes. */
function SignInFault() {
  useEffect(() => () => lastSignIn.set({ fault: undefined }), []);
  return <ErrorText>{lastSignIn.use('fault')}</ErrorText>;
}

const STATES: Record<McpServer['state'], [Tone, string]> = {
  idle: ['muted', 'Starts when needed'],
  connecting: ['accent', 'Connecting'],
  connected: ['good', 'Connected'],
  failed: ['bad', 'Failed'],
  'needs-sign-in': ['warn', 'Needs a sign-in'],
  'needs-trust': ['warn', 'Needs trust'],
  disabled: ['muted', 'Off'],
  shadowed: ['muted', 'Replaced by another'],
};

interface ServerProps extends Record<'connect' | 'signIn' | 'signOut', () => Promise<void>> {
  server: McpServer;
  ask: Ask;
}

function Server({ server, ask, connect, signIn, signOut }: ServerProps) {
  const { name, source, role, file, state, signedIn, runs, tools } = server;
  const needsSignIn = state === 'needs-sign-in';
  const [dialog, setDialog] = useState<'edit' | 'remove'>();
  const { busy, error, run } = useAction();
  const close = () => setDialog(undefined);
  const [tone, words] = STATES[busy ? 'connecting' : state];
  return (
    <section aria-label={name} className="space-y-1">
      <div className="flex items-center gap-1">
        <h4 className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 font-medium">
          <span className="min-w-0">{name}</span> <Tag tone={tone}>{words}</Tag>
        </h4>
        {['idle', 'connecting', 'connected', 'failed'].includes(state) && (
          <Button look="quiet" small disabled={busy} onClick={() => run(connect)}>
            {state === 'connected' ? 'Restart' : 'Connect'}
          </Button>
        )}
        {(needsSignIn || (state === 'failed' && signedIn === false)) && (
          <Button small disabled={busy} onClick={() => run(signIn)}>
            Sign in
          </Button>
        )}
        {signedIn && !needsSignIn && (
          <Button look="quiet" small disabled={busy} onClick={() => run(() => signOut().then(connect))}>
            Sign out
          </Button>
        )}
        {source === 'user' && (
          <>
            <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setDialog('edit')} />
            <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setDialog('remove')} />
          </>
        )}
      </div>
      <p className="code text-muted">
        <Exact text={runs} />
      </p>
      {source !== 'user' && (
        <p className="text-xs text-muted">
          From {file}
          {role && `, only for the role ${role}`}
        </p>
      )}
      <ErrorText>{error ?? (needsSignIn ? undefined : server.error)}</ErrorText>
      {tools.length > 0 && (
        <Fold title={counted(tools.length, 'tool')}>
          <ul className="space-y-2">
            {tools.map((tool) => (
              <li key={tool.name}>
                <span className="code">{tool.name}</span> {tool.readOnly && <Tag>Read only</Tag>}
                <p className="line-clamp-2 text-xs text-muted">{tool.description}</p>
              </li>
            ))}
          </ul>
        </Fold>
      )}
      {dialog === 'edit' && (
        <McpDialog server={server} save={(name, entry) => ask(name, 'PUT', entry)} onClose={close} />
      )}
      {dialog === 'remove' && (
        <Confirm title={`Remove ${name}?`} verb="Remove" onConfirm={() => ask(name, 'DELETE')} onClose={close}>
          <p>It stops, and agents lose its tools. Its entry is erased, with any keys in it.</p>
        </Confirm>
      )}
    </section>
  );
}
