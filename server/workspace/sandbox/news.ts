import type { Scope } from '../../team/tool.ts';

const SANDBOXED =
  'Commands run in a sandbox: they write only to the workspace and a private /tmp, and reach package registries and servers that commands started; other hosts ask the user. .env and key files are unreadable. For more (git push, Docker, host services), use escalate.';

/** Tells an agent what its permission mode allows. `obstacle` is why no sandbox works, if none does. */
export function permissionNews({ permissions: mode, setup }: Scope, obstacle: string | undefined): string {
  const runsCommands = setup.tools.includes('run_command');
  if (mode === 'unrestricted')
    return `Permissions: unrestricted.${runsCommands ? ' Commands have no sandbox, so take care.' : ''}`;
  const general = {
    readonly: 'Permissions: read-only. You cannot change files.',
    ask: 'Permissions: the user approves each write and command.',
    workspace: 'Permissions: work freely in the workspace.',
    auto: 'Permissions: work freely in the workspace.',
  }[mode];
  if (!runsCommands) return general;
  if (obstacle)
    return `${general} No sandbox works here, so ${mode === 'readonly' ? 'no command can run' : 'every command needs approval'}: ${obstacle}`;
  if (mode === 'readonly') return `${general} Commands have no network and write only to /tmp.`;
  return `${general} ${SANDBOXED}`;
}
