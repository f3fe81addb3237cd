// The places that declare a workspace's servers: its own files, the user's, plugins and roles.
import { join } from 'node:path';
import type { McpServer } from '../../../../shared/api/mcp.ts';
import { oncePer } from '../../../../shared/util/once.ts';
import type { Host } from '../../../app/feature.ts';
import { openLibrary } from '../../../library/library.ts';
import { installedPlugins, type Plugin, variablesOf } from '../../../library/plugins/installed.ts';
import type { LoadedRole } from '../../../library/roles/role.ts';
import { openApprovedContent } from '../../../workspace/approved/approved-content.ts';
import type { ObeyedPath } from '../../../workspace/approved/sources.ts';
import { type Config, configOf, followConfig } from './config.ts';

/** The strongest first. The user's file comes after them all. */
const WORKSPACE_FILES: ObeyedPath[] = ['.muster/mcp.json', '.mcp.json', '.vscode/mcp.json'];

export interface Source extends Config, Pick<McpServer, 'source' | 'role'> {
  /** A role of a workspace that is not trusted. */
  untrusted?: boolean;
  /** A plugin's folders, which its entries may name and its programs get. */
  variables?: Record<string, string>;
}

const ofUser = oncePer((config: Config): Source => ({ ...config, source: 'user' }));
const ofWorkspace = oncePer((config: Config): Source => ({ ...config, source: 'workspace' }));

/** They are named as in Claude Code, so that a plugin's own roles, hooks and commands find their tools. */
const ofPlugins = oncePer((plugins: readonly Plugin[]): Source[] =>
  plugins.flatMap((plugin) =>
    plugin.mcpServers.map(({ file, value }) => {
      const named = Object.entries(value).map(([name, entry]): [string, unknown] => [
        `plugin:${plugin.name}:${name}`,
        entry,
      ]);
      return { ...configOf(file, named), source: 'plugin', variables: variablesOf(plugin) };
    }),
  ),
);

const ofRoles = oncePer((roles: readonly LoadedRole[]): Source[] =>
  roles.flatMap(({ file, role: { id, mcpServers = [], untrusted } }) => {
    const written = mcpServers.flatMap((item) => (typeof item === 'string' ? [] : Object.entries(item)));
    return written.length > 0 ? { ...configOf(file, written), source: 'role', role: id, untrusted } : [];
  }),
);

/** Gives a workspace's sources, the strongest first. Each is the same object for as long as it is unchanged. */
export function followSources(host: Host, userFile: string): (project: string) => Source[] {
  const approved = host.use(openApprovedContent);
  const userConfig = followConfig(userFile);
  const followed = new Map<string, ReturnType<typeof followConfig>[]>();

  function ownConfigs(project: string): Config[] {
    // In the home folder, the workspace's first file is the user's own.
    const paths = () => WORKSPACE_FILES.map((name) => join(project, name)).filter((file) => file !== userFile);
    const readers = followed.get(project) ?? paths().map(followConfig);
    followed.set(project, readers);
    const files = approved.filesOf(project);
    const configs = readers.map((read) => read(files));
    // Another server may have begun the workspace's first command while the disk was read.
    return files === approved.filesOf(project) ? configs : ownConfigs(project);
  }

  return (project) => [
    ...ownConfigs(project).map(ofWorkspace),
    ofUser(userConfig()),
    ...ofPlugins(host.use(installedPlugins)()),
    ...ofRoles(host.use(openLibrary).catalog.loaded(project)),
  ];
}
