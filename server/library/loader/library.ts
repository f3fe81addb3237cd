// All the layers of one kind of file, merged for each workspace. Nothing is read before the first call.

import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { oncePer } from '../../../shared/util/once.ts';
import { disk, type Files } from '../../workspace/approved/files.ts';
import type { ObeyedPath } from '../../workspace/approved/sources.ts';
import { realPath } from '../../workspace/files/paths.ts';
import type { DefinitionFolders } from '../definitions.ts';
import type { Plugin } from '../plugins/installed.ts';
import { createLayer, type Format, type Layer, sameItems } from './layer.ts';
import { type Replaced, sortRefusals } from './replaced.ts';
import type { RefusedFile } from './walk.ts';

const MAX_WORKSPACES = 256;

export interface Ranked<Item> {
  origin: 'trusted' | 'workspace' | 'user' | 'plugin' | 'builtIn';
  items: readonly Item[];
}

export interface InPlugin<Item> {
  kind: keyof Plugin['paths'];
  /** Makes an item the plugin's, with a name such as `PLUGIN:NAME`. */
  adopt(item: Item, plugin: Plugin): Item;
}

export function readFromPlugin<Item extends { file: string }>(
  plugin: Plugin,
  format: Format<Item>,
  { kind, adopt }: InPlugin<Item>,
): ReturnType<Layer<Item>> {
  const read: Format<Item>['read'] = (...found) => adopt(format.read(...found), plugin);
  return createLayer(plugin.paths[kind], { ...format, read })(disk);
}

interface Sources<Item, Merged> {
  folders: DefinitionFolders;
  /** Folders below the workspace, and below the user's home. Each shadows those after it. */
  inWorkspace: readonly ObeyedPath[];
  inHome?: readonly ObeyedPath[];
  inPlugin?: InPlugin<Item>;
  format: Format<Item>;
  /** Gets the strongest layer first. It is called again only when a file has changed. */
  merge(layers: (Ranked<Item> & { files: Files })[], refused: RefusedFile[], replaced: Replaced[]): Merged;
}

interface View<Item, Merged> {
  layers: { origin: Ranked<Item>['origin']; read: Layer<Item> }[];
  last?: { outcomes: ReturnType<Layer<Item>>[]; sources: Files[]; merged: Merged };
  checked?: boolean;
}

/** A new or removed file is always seen at once. In a large library, an edit is seen at once only by a `thorough` call. */
export function createLibrary<Item extends { file: string }, Merged>({
  folders,
  inWorkspace,
  inHome = [],
  inPlugin,
  format,
  merge,
}: Sources<Item, Merged>): (workspace: string, thorough?: boolean) => Merged {
  const home = realPath(homedir());
  const trusted = createLayer(folders.trusted, format, { dotFolders: true });
  const usersFolders = [resolve(folders.user), ...inHome.map((folder) => resolve(homedir(), folder))];
  const user = usersFolders.map((folder) => createLayer([folder], format));
  const builtIn = createLayer([folders.builtIn], format);
  // An installed plugin never changes, so its files are read once and not watched.
  const itemsOf = oncePer((plugins: readonly Plugin[]) =>
    inPlugin ? plugins.flatMap((plugin) => readFromPlugin(plugin, format, inPlugin)) : [],
  );
  const { plugins } = folders;
  const ofPlugins = plugins && inPlugin ? [{ origin: 'plugin' as const, read: () => itemsOf(plugins()) }] : [];
  const views = new LRUCache<string, View<Item, Merged>>({ max: MAX_WORKSPACES });

  function open(workspace: string): View<Item, Merged> {
    // In the home folder, the workspace's files are the user's own.
    const own = inWorkspace.map((folder) => resolve(workspace, folder)).filter((path) => !usersFolders.includes(path));
    const view: View<Item, Merged> = {
      layers: [
        { origin: 'trusted', read: trusted },
        ...own.map((folder) => ({
          origin: 'workspace' as const,
          read: createLayer([folder], format, { within: workspace }),
        })),
        ...user.map((read) => ({ origin: 'user' as const, read })),
        { origin: 'builtIn', read: builtIn },
        ...ofPlugins,
      ],
    };
    views.set(workspace, view);
    return view;
  }

  /** What each layer is read through. */
  function sourcesOf({ layers }: View<Item, Merged>, workspace: string, thorough: boolean): Files[] {
    const [ofWorkspace, ofUser] = [workspace, home].map((root) => folders.filesOf?.(root, thorough));
    return layers.map(({ origin }) => (origin === 'workspace' && ofWorkspace) || (origin === 'user' && ofUser) || disk);
  }

  return function current(workspace, thorough = false): Merged {
    const view = views.get(workspace) ?? open(workspace);
    if (view.last && view.checked && !thorough) return view.last.merged;
    const sources = sourcesOf(view, workspace, thorough);
    const outcomes = view.layers.map(({ read }, rank) => read(sources[rank] ?? disk, thorough));
    if (!view.last || !sameItems(outcomes, view.last.outcomes) || !sameItems(sources, view.last.sources)) {
      // Another server may have begun the workspace's first command while the disk was read.
      if (!sameItems(sources, sourcesOf(view, workspace, false))) return current(workspace, thorough);
      const layers = view.layers.map(({ origin }, rank) => ({
        origin,
        files: sources[rank] ?? disk,
        items: (outcomes[rank] ?? []).filter((outcome): outcome is Item => !('reason' in outcome)),
      }));
      const refusals = outcomes.map((layer) => layer.filter((outcome): outcome is RefusedFile => 'reason' in outcome));
      const { refused, replaced } = sortRefusals(layers, refusals);
      view.last = { outcomes, sources, merged: merge(layers, refused, replaced) };
    }
    // Quick calls share one check until the running callback ends. A thorough one may follow its caller's own write.
    view.checked = true;
    process.nextTick(() => {
      view.checked = false;
    });
    return view.last.merged;
  };
}
