// The plugins in the data folder. `plugins/NAME` holds a copy of one in `files`, and where it came from in `origin.json`.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { disk } from '../../workspace/approved/files.ts';
import type { Stamp } from '../../workspace/files/stamps.ts';
import type { RefusedFile } from '../loader/walk.ts';
import { type PluginParts, readObject, readPlugin } from './plugin.ts';

export interface Origin {
  /** The folder or git URL that the owner gave. */
  source?: string;
  commit?: string;
  /** What its marketplace says of it. */
  entry?: Record<string, unknown>;
  /** What was not copied, by its path within the plugin. */
  leftOut?: RefusedFile[];
}

/** The owner has seen what it runs and installed it, so it is trusted in every workspace. */
export interface Plugin extends PluginParts, Origin {
  name: string;
  /** What `${CLAUDE_PLUGIN_DATA}` stands for. It outlasts an update, and whoever needs it makes it. */
  dataFolder: string;
}

export const pluginsFolder = (dataFolder: string): string => join(dataFolder, 'plugins');

/** The plugin whose `files` and `origin.json` are in `place`. */
export function pluginAt(place: string, name: string, dataFolder: string): Plugin {
  const origin: Origin = unlessFails(() => readObject(join(place, 'origin.json'))) ?? {};
  const parts = readPlugin(join(place, 'files'), origin.entry);
  return { ...parts, ...origin, name, dataFolder: join(dataFolder, 'plugin-data', name) };
}

/** The variables that a plugin's files may name, and that its programs get. */
export const variablesOf = ({ folder, dataFolder }: Plugin): Record<string, string> => ({
  CLAUDE_PLUGIN_ROOT: folder,
  CLAUDE_PLUGIN_DATA: dataFolder,
});

export const withVariables = (text: string, variables: Record<string, string>): string =>
  text.replace(/\$\{(CLAUDE_\w+)\}/g, (written, name) => variables[name] ?? written);

/**
 * `host.use(installedPlugins)()` gives them by name. Nothing is read before the first call. Later calls cost one `stat`,
 * and give the same array until a plugin is added or removed.
 */
export function installedPlugins({ dataFolder }: { dataFolder: string }): () => readonly Plugin[] {
  const folder = pluginsFolder(dataFolder);
  let last: { stamp: Stamp; plugins: Plugin[] } | undefined;
  return () => {
    const stamp = disk.stampOf(folder);
    if (last?.stamp === stamp) return last.plugins;
    const names = (unlessFails(() => readdirSync(folder)) ?? []).sort();
    const plugins = names
      .filter((name) => !name.startsWith('.') && existsSync(join(folder, name, 'files')))
      .map((name) => pluginAt(join(folder, name), name, dataFolder));
    last = { stamp, plugins };
    return plugins;
  };
}
