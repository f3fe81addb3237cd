// Where hooks come from: Muster's settings, Claude Code's, the installed plugins and roles.
import { join } from 'node:path';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import { oncePer } from '../../../shared/util/once.ts';
import type { Host } from '../../app/feature.ts';
import { openLibrary } from '../../library/library.ts';
import { installedPlugins, type Plugin } from '../../library/plugins/installed.ts';
import type { LoadedRole } from '../../library/roles/role.ts';
import { type ClaudeSettings, openClaudeSettings } from '../../library/set-up/claude-settings.ts';
import type { Scope } from '../../team/tool.ts';
import { type CommandHook, readHooks, type Written } from './config.ts';

interface Source {
  written: Written[];
  trusted: boolean;
}

const ownSettingsFile = ({ dataFolder }: Host): string => join(dataFolder, 'settings.json');

/** Whether the owner has let this hook out of the sandbox. */
export const isUnsandboxed = (host: Host, hook: CommandHook): boolean =>
  host
    .settings()
    .unsandboxedHooks?.some(
      ({ command, file = ownSettingsFile(host) }) => command === commandLineOf(hook) && file === hook.file,
    ) ?? false;

export const commandLineOf = ({ command, args = [] }: CommandHook): string => [command, ...args].join(' ');

const ofSettings = oncePer(
  ({ file, scope, values, trusted }: ClaudeSettings): Source => ({
    written: readHooks(values.hooks ?? {}, { file, scope }),
    trusted,
  }),
);

const ofPlugin = oncePer(
  (plugin: Plugin): Source => ({
    written: plugin.hooks.flatMap(({ file, value }) => readHooks(value, { file, plugin })),
    trusted: true,
  }),
);

const ofRole = oncePer(
  ({ file, role }: LoadedRole): Source => ({
    written: readHooks(role.hooks ?? {}, { file }),
    trusted: !role.untrusted,
  }),
);

const inEffect = ({ written, trusted }: Source): CommandHook[] =>
  trusted ? written.flatMap(({ hook }) => hook ?? []) : [];

export function openSources(host: Host) {
  const ofOwn = oncePer(
    (hooks: object): Source => ({ written: readHooks(hooks, { file: ownSettingsFile(host) }), trusted: true }),
  );

  function sourcesIn(workspace: string) {
    const { hooks } = host.settings();
    const settings = host.use(openClaudeSettings)(workspace);
    const deciding = settings.findLast(({ trusted, values }) => trusted && values.disableAllHooks !== undefined);
    return {
      own: hooks ? [ofOwn(hooks)] : [],
      others: [...settings.map(ofSettings), ...host.use(installedPlugins)().map(ofPlugin)],
      roles: host.use(openLibrary).catalog.loaded(workspace),
      disabledBy: deciding?.values.disableAllHooks === true ? deciding.file : undefined,
    };
  }

  return {
    hooksOf({ project, role, agent }: Scope): CommandHook[] {
      const { own, others, roles, disabledBy } = sourcesIn(project);
      if (disabledBy) return own.flatMap(inEffect);
      const loaded = roles.find((each) => each.role.id === role);
      // A role's Stop hook is about whoever has that role.
      const ofAgent = (loaded ? inEffect(ofRole(loaded)) : []).map(
        (hook): CommandHook => (hook.event === 'Stop' && agent !== LEADER ? { ...hook, event: 'SubagentStop' } : hook),
      );
      return [...[...own, ...others].flatMap(inEffect), ...ofAgent];
    },

    /** Every hook that could come to run there, with trust or for another role. */
    allIn(workspace: string): CommandHook[] {
      const { own, others, roles } = sourcesIn(workspace);
      return [...own, ...others, ...roles.map(ofRole)].flatMap(({ written }) =>
        written.flatMap(({ hook }) => hook ?? []),
      );
    },

    setUp(workspace: string): SetUpItem[] {
      const { own, others, roles, disabledBy } = sourcesIn(workspace);
      const itemsOf = ({ written, trusted }: Source, off?: string): SetUpItem[] =>
        written.map(({ name, file, ...each }) => {
          const item = { kind: 'hook', name, file } as const;
          if (!each.hook) return { ...item, state: each.state, cause: each.cause };
          const detail = `${commandLineOf(each.hook)}${isUnsandboxed(host, each.hook) ? ' (outside the sandbox)' : ''}`;
          if (off) return { ...item, detail, state: 'unsupported', cause: `${off} has disableAllHooks.` };
          return { ...item, detail, state: trusted ? 'in-effect' : 'needs-trust' };
        });
      return [
        ...own.flatMap((source) => itemsOf(source)),
        ...[...others, ...roles.map(ofRole)].flatMap((source) => itemsOf(source, disabledBy)),
      ];
    },
  };
}
