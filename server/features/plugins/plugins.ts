// The owner's routes for plugins, and their part in the set-up report. Each kind's loader reads its own part of a plugin.
import { Hono } from 'hono';
import {
  PluginDetails,
  PluginList,
  PluginPreview,
  PluginSource,
  PreviewId,
} from '../../../shared/api/library/plugins.ts';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { installedPlugins } from '../../library/plugins/installed.ts';
import { bodyOf, forOwners } from '../../platform/route.ts';

const installer = () => import('./install.ts');

export async function listPlugins(host: Host): Promise<PluginList> {
  const { detailsOf } = await import('./details.ts');
  return { plugins: host.use(installedPlugins)().map(detailsOf) };
}

const LIST = forOwners('The installed plugins', PluginList);
const PREVIEW = forOwners('Fetch a plugin, and say what it would add and run', PluginPreview, { body: PluginSource });
const DISCARD = forOwners('Discard a preview', PluginList);
const INSTALL = forOwners('Install exactly what a preview showed', PluginDetails, { body: PreviewId });
const REMOVE = forOwners('Remove a plugin and its data', PluginList);

export function createPlugins(host: Host): Feature {
  const routes = new Hono()
    .get('/plugins', LIST, async (c) => c.json(await listPlugins(host)))
    .post('/plugins', INSTALL, async (c) => {
      const { id } = await bodyOf(c, PreviewId);
      return c.json(await (await installer()).installPlugin(host, id));
    })
    .delete('/plugins/:name', REMOVE, async (c) => {
      await (await installer()).removePlugin(host, c.req.param('name'));
      return c.json(await listPlugins(host));
    })
    .post('/plugin-previews', PREVIEW, async (c) =>
      c.json(await (await installer()).previewPlugin(host, await bodyOf(c, PluginSource), host.workspaceAt())),
    )
    .delete('/plugin-previews/:preview', DISCARD, async (c) => {
      await (await installer()).discardPreview(host, c.req.param('preview'));
      return c.json(await listPlugins(host));
    });

  async function setUp(workspace: string): Promise<SetUpItem[]> {
    const [{ faultsOf }, { missingPlugins }] = await Promise.all([import('./details.ts'), import('./enabled.ts')]);
    const installed = host.use(installedPlugins)();
    return [
      ...installed.flatMap((plugin): SetUpItem[] => [
        { kind: 'plugin', name: plugin.name, file: plugin.folder, state: 'in-effect', detail: plugin.source },
        ...faultsOf(plugin),
      ]),
      ...missingPlugins(host, workspace),
    ];
  }

  return { routes, setUp };
}
