// All that a plugin adds and runs, as the owner sees it before installing.
import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { PluginDetails } from '../../../shared/api/library/plugins.ts';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import type { Format } from '../../library/loader/layer.ts';
import { type InPlugin, readFromPlugin } from '../../library/loader/library.ts';
import type { RefusedFile } from '../../library/loader/walk.ts';
import type { Plugin } from '../../library/plugins/installed.ts';
import { MANIFEST } from '../../library/plugins/manifest.ts';
import type { PluginConfig } from '../../library/plugins/plugin.ts';
import { ROLE_FORMAT, ROLES_IN_PLUGIN } from '../../library/roles/dialects.ts';
import { COMMAND_FORMAT, SKILL_FORMAT, skillsInPlugin } from '../../library/skills/collection.ts';
import { scriptsOf } from '../../library/skills/fill.ts';
import { allowanceOf, itemsOfCommand } from '../../library/skills/slash-commands.ts';
import { readHooks } from '../hooks/config.ts';
import { commandLineOf } from '../hooks/sources.ts';

/** What Claude Code also takes from a plugin: by a field of the manifest, or by a path. */
const UNSUPPORTED = [
  { field: 'lspServers', path: '.lsp.json', cause: 'Muster runs no language servers' },
  { field: 'outputStyles', path: 'output-styles', cause: 'Muster has no output styles' },
  { field: 'workflows', path: 'workflows', cause: "Muster does not run Claude Code's workflow scripts" },
  { field: 'monitors', path: 'monitors', cause: 'Muster runs no monitors' },
  { field: 'themes', path: 'themes', cause: "Muster does not use Claude Code's themes" },
  { field: 'channels', cause: 'Muster takes no messages from channels' },
  { field: 'userConfig', cause: 'Muster does not ask for its options, so they stay unset' },
  { field: 'dependencies', cause: 'Muster does not install the plugins that it needs, so add them yourself' },
  { path: 'settings.json', cause: "Muster does not apply a plugin's settings" },
  { path: 'bin', cause: 'its programs are not put on the PATH' },
  { path: 'package-lock.json', cause: 'its npm packages are not installed' },
];

/** What no other part of Muster reports on: the plugin's broken files, and the parts that are not used. */
export function faultsOf({ name, folder, manifest, refused, leftOut = [] }: Plugin): SetUpItem[] {
  const fields = { ...(isObject(manifest.experimental) && manifest.experimental), ...manifest };
  const item = (state: SetUpItem['state'], { file, reason: cause }: RefusedFile): SetUpItem => {
    return { kind: 'plugin', name, file: resolve(folder, file), state, cause };
  };
  const unused = UNSUPPORTED.flatMap(({ field, path, cause: reason }) => {
    if (path && existsSync(join(folder, path))) return { file: path, reason };
    return field && fields[field] ? { file: MANIFEST, reason } : [];
  });
  return [
    ...refused.map((file) => item('broken', file)),
    ...[...leftOut, ...unused].map((file) => item('unsupported', file)),
  ];
}

function itemsOf<Item extends { file: string }>(
  plugin: Plugin,
  kind: SetUpItem['kind'],
  [format, inPlugin]: [Format<Item>, InPlugin<Item>],
  describe: (item: Item) => SetUpItem[],
): SetUpItem[] {
  return readFromPlugin(plugin, format, inPlugin).flatMap((read) => {
    if (!('reason' in read)) return describe(read);
    return { kind, name: relative(plugin.folder, read.file), file: read.file, state: 'broken', cause: read.reason };
  });
}

/** A server is shown whole, since its environment and its headers matter as much as its command. */
const serversIn = ({ file, value }: PluginConfig): SetUpItem[] =>
  Object.entries(value).map(([name, server]) => {
    return { kind: 'mcp', name, file, state: 'in-effect', detail: JSON.stringify(server) };
  });

const hooksIn = ({ file, value }: PluginConfig): SetUpItem[] =>
  readHooks(value, { file }).map(({ name, ...written }) => {
    const item = { kind: 'hook', name, file } as const;
    if (!written.hook) return { ...item, state: written.state, cause: written.cause };
    return { ...item, state: 'in-effect', detail: commandLineOf(written.hook) };
  });

export function detailsOf(plugin: Plugin): PluginDetails {
  const { name, folder, manifest, source, commit } = plugin;
  const items = [
    ...plugin.hooks.flatMap(hooksIn),
    ...plugin.mcpServers.flatMap(serversIn),
    ...itemsOf(plugin, 'command', [COMMAND_FORMAT, skillsInPlugin('commands')], (command) => [
      ...itemsOfCommand(command),
      ...allowanceOf(command),
    ]),
    ...itemsOf(plugin, 'skill', [SKILL_FORMAT, skillsInPlugin('skills')], (skill) => {
      const { name, file, body, unsupported } = skill;
      return [
        { kind: 'skill', name, file, state: 'in-effect', detail: scriptsOf(body).join('\n') || undefined },
        ...unsupported.map((cause) => ({ kind: 'skill', name, file, state: 'unsupported', cause }) as const),
        ...allowanceOf(skill),
      ];
    }),
    ...itemsOf(plugin, 'role', [ROLE_FORMAT, ROLES_IN_PLUGIN], ({ role: { id: name }, file, notices }) => [
      { kind: 'role', name, file, state: 'in-effect' },
      ...notices
        .filter(({ code }) => code === 'unsupported')
        .map(({ message: cause }) => ({ kind: 'role', name, file, state: 'unsupported', cause }) as const),
    ]),
    ...faultsOf(plugin),
  ].map((item) => ({ ...item, file: relative(folder, item.file) }));
  return { name, version: manifest.version, description: manifest.description, source, commit, items };
}
