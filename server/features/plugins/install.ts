// Installs in two steps. A preview is the whole plugin in a folder that nothing loads, and to install it is one rename.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { PluginDetails, PluginPreview, PluginSource } from '../../../shared/api/library/plugins.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import {
  installedPlugins,
  type Origin,
  type Plugin,
  pluginAt,
  pluginsFolder,
} from '../../library/plugins/installed.ts';
import { MANIFEST } from '../../library/plugins/manifest.ts';
import { readPlugin } from '../../library/plugins/plugin.ts';
import { namesIn, pathsIn, tryStat } from '../../workspace/files/paths.ts';
import { copyPlugin } from './copy.ts';
import { detailsOf } from './details.ts';
import { type Entry, fetchEntry, readMarketplace } from './marketplace.ts';
import { type Fetched, fetchSource, parseSource } from './source.ts';

const PREVIEW_MS = 60 * 60_000;

const previewsFolder = ({ dataFolder }: Host): string => join(dataFolder, 'plugin-previews');
const erase = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });

/** A name that can be a folder's, and the first part of `/PLUGIN:COMMAND`. */
function nameFor(written: string): string {
  const name = (written.toLowerCase().match(/[\p{L}\p{N}_]+(\.[\p{L}\p{N}_]+)*/gu) ?? []).join('-');
  if (!name || name.length > 64) throw new Refusal('invalid', "A plugin's name needs 1 to 64 letters or digits.");
  return name;
}

type Choices = Extract<PluginPreview, { choices: unknown }>;

interface Located {
  fetched: Fetched;
  /** The plugin's own, within what was fetched. */
  folder: string;
  entry?: Entry;
}

/** The plugin that was asked for, or else what the marketplace has to choose from. */
async function locate({ source, name }: PluginSource, base: string, scratch: string): Promise<Located | Choices> {
  const fetched = await fetchSource(parseSource(source, base), join(scratch, 'source'));
  const { folder } = fetched;
  const marketplace = !name && existsSync(join(folder, MANIFEST)) ? undefined : readMarketplace(folder);
  if (!marketplace) {
    if (name) throw new Refusal('invalid', `${fetched.source} is no marketplace, so leave out the name ${name}.`);
    return { fetched, folder };
  }
  const { entries } = marketplace;
  const entry = entries.find((one) => (name ? sameName(one.name, name) : entries.length === 1));
  if (entry) return { entry, ...(await fetchEntry(entry, marketplace, fetched, join(scratch, 'entry'))) };
  if (name) throw new Refusal('not_found', `${fetched.source} lists no plugin ${name}. Leave out the name to see all.`);
  if (entries.length === 0) throw new Refusal('invalid', `${fetched.source} is a marketplace that lists no plugins.`);
  return {
    choices: entries.map(({ name, description }) => ({
      name,
      description: typeof description === 'string' ? description : '',
    })),
  };
}

async function stage(host: Host, preview: string, { fetched, folder, entry }: Located): Promise<Plugin> {
  const { source, commit } = fetched;
  const { manifest, paths, hooks, mcpServers } = readPlugin(folder, entry);
  const parts = [...Object.values(paths), hooks, mcpServers].flat();
  if (!entry && parts.length === 0 && !existsSync(join(folder, MANIFEST)))
    throw new Refusal('invalid', `${source} is no plugin: it has no manifest, commands, agents, skills or hooks.`);
  const name = nameFor(manifest.name ?? basename(source, '.git'));
  const place = join(preview, name);
  mkdirSync(place, { recursive: true });
  const leftOut = await copyPlugin(folder, fetched, join(place, 'files'));
  const origin: Origin = { source, commit, entry, leftOut };
  writeFileSync(join(place, 'origin.json'), JSON.stringify(origin, null, 2));
  return pluginAt(place, name, host.dataFolder);
}

/** A relative folder is taken from `base`. */
export async function previewPlugin(host: Host, asked: PluginSource, base: string): Promise<PluginPreview> {
  for (const path of pathsIn(previewsFolder(host)))
    if (Date.now() - (tryStat(path)?.mtimeMs ?? 0) > PREVIEW_MS) await erase(path);
  const id = randomUUID();
  const [preview, scratch] = [join(previewsFolder(host), id), join(previewsFolder(host), randomUUID())];
  try {
    const located = await locate(asked, base, scratch);
    if ('choices' in located) return located;
    const plugin = await stage(host, preview, located);
    const installed = host
      .use(installedPlugins)()
      .find(({ name }) => name === plugin.name);
    return { id, plugin: detailsOf(plugin), replaces: installed && detailsOf(installed) };
  } catch (error) {
    await erase(preview);
    throw error;
  } finally {
    await erase(scratch);
  }
}

/** Undefined unless the id is a preview's. */
const previewNamed = (host: Host, id: string): string | undefined =>
  pathsIn(previewsFolder(host)).find((path) => basename(path) === id);

export async function discardPreview(host: Host, id: string): Promise<void> {
  const preview = previewNamed(host, id);
  if (preview) await erase(preview);
}

/** Takes a plugin out of use at once, however long its files take to delete. Returns where they now are. */
function setAside(host: Host, name: string): string {
  const [place, aside] = [join(pluginsFolder(host.dataFolder), name), join(previewsFolder(host), randomUUID())];
  mkdirSync(previewsFolder(host), { recursive: true });
  if (existsSync(place)) renameSync(place, aside);
  return aside;
}

export async function installPlugin(host: Host, id: string): Promise<PluginDetails> {
  const preview = previewNamed(host, id);
  const [name] = preview ? namesIn(preview) : [];
  if (!preview || !name) throw new Refusal('not_found', 'That preview has expired. Add the plugin again.');
  const place = join(pluginsFolder(host.dataFolder), name);
  mkdirSync(pluginsFolder(host.dataFolder), { recursive: true });
  const replaced = setAside(host, name);
  renameSync(join(preview, name), place);
  await Promise.all([replaced, preview].map(erase));
  return detailsOf(pluginAt(place, name, host.dataFolder));
}

export async function removePlugin(host: Host, name: string): Promise<void> {
  const plugin = host
    .use(installedPlugins)()
    .find((one) => sameName(one.name, name));
  if (!plugin) throw new Refusal('not_found', `No plugin named ${name} is installed.`);
  await Promise.all([setAside(host, plugin.name), plugin.dataFolder].map(erase));
}
