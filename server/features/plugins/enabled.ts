// The plugins that Claude Code's settings switch on. Muster installs none by itself, and says how to add each.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { installedPlugins } from '../../library/plugins/installed.ts';
import { readObject } from '../../library/plugins/plugin.ts';
import { openClaudeSettings } from '../../library/set-up/claude-settings.ts';
import { quote } from '../../workspace/permissions/command-line.ts';
import { withoutPassword } from './source.ts';

const BUILT_IN = { 'claude-plugins-official': { source: { repo: 'anthropics/claude-plugins-official' } } };

const Known = z.object({ source: z.object({ repo: z.string(), url: z.string(), path: z.string() }).partial() });

export function missingPlugins(host: Host, workspace: string): SetUpItem[] {
  const settings = host.use(openClaudeSettings)(workspace, true);
  const installed = host.use(installedPlugins)();
  const marketplaces: Record<string, unknown> = Object.assign(
    {},
    ...settings.map(({ values }) => values.extraKnownMarketplaces),
    unlessFails(() => readObject(join(homedir(), '.claude/plugins/known_marketplaces.json'))),
    BUILT_IN,
  );
  const latest = new Map(
    settings.flatMap(({ file, values: { enabledPlugins } }) =>
      Object.entries(isObject(enabledPlugins) ? enabledPlugins : {}).map(([id, isOn]) => [id, { file, isOn }] as const),
    ),
  );
  return [...latest].flatMap(([id, { file, isOn }]) => {
    const [name = '', marketplace = ''] = id.split('@');
    if (!isOn || installed.some((one) => sameName(String(one.entry?.name ?? one.name), name))) return [];
    const { repo, url, path } = Known.safeParse(marketplaces[marketplace]).data?.source ?? {};
    const source = quote(withoutPassword(repo ?? url ?? path ?? 'SOURCE'));
    const cause = `it is not installed in Muster: run muster plugins add ${source} ${quote(name)}`;
    return { kind: 'plugin', name: id, file, state: 'unsupported', cause };
  });
}
