// `muster plugins`. It changes the data folder itself, and a running server sees that at its next turn.
import { originOf, PLUGIN_PARTS, shortfallsOf } from '../../shared/api/library/plugin-summary.ts';
import type { PluginDetails } from '../../shared/api/library/plugins.ts';
import { printable } from '../../shared/util/printable.ts';
import { headline } from '../../shared/util/text.ts';
import type { Options } from '../app/options.ts';
import * as installer from '../features/plugins/install.ts';
import { listPlugins } from '../features/plugins/plugins.ts';
import { hostOf } from './approve.ts';
import { confirm } from './terminal/ask-line.ts';
import { WrongUsage } from './usage.ts';

const indented = (text: string): string => text.replace(/^/gm, '  ');
const titleOf = (plugin: PluginDetails): string =>
  [`${plugin.name} ${originOf(plugin)}`, plugin.description && indented(headline(plugin.description, 200))]
    .filter(Boolean)
    .join('\n');

function describe(plugin: PluginDetails): string {
  const section = (title: string, lines: string[]) => (lines[0] ? `${title}\n${indented(lines.join('\n'))}` : []);
  const parts = PLUGIN_PARTS.flatMap((part) =>
    section(
      part.note ? `${part.title}. ${part.note}` : part.title,
      plugin.items
        .filter(({ kind, state }) => kind === part.kind && state === 'in-effect')
        .map(({ name, detail }) => (detail ? `${name}\n${indented(detail)}` : name)),
    ),
  );
  const shortfalls = shortfallsOf(plugin).map(({ names, cause }) => `${names}: ${cause}`);
  return [titleOf(plugin), parts, section('Not in effect', shortfalls)].flat().join('\n\n');
}

/** Like `npx`, it asks only on a terminal. */
export async function add(
  source: string,
  name: string | undefined,
  options: Options & { yes?: boolean; dryRun?: boolean },
): Promise<void> {
  const host = hostOf(options);
  const preview = await installer.previewPlugin(host, { source, name }, process.cwd());
  if ('choices' in preview) {
    for (const { name, description } of preview.choices)
      console.log(printable(`${name}\n${indented(headline(description, 200))}`));
    throw new WrongUsage('That is a marketplace. Put the name of one of its plugins after it.');
  }
  const { id, plugin, replaces } = preview;
  console.log(printable(describe(plugin)));
  if (replaces) console.log(printable(`\nIt replaces ${replaces.name} ${originOf(replaces)}.`));
  const isAgreed = !options.dryRun && (options.yes || !process.stdin.isTTY || (await confirm('\nInstall it?')));
  await (isAgreed ? installer.installPlugin : installer.discardPreview)(host, id);
  console.log(isAgreed ? `\nInstalled ${plugin.name}.` : '\nNothing was installed.');
}

export async function list(options: Options & { json?: boolean }): Promise<void> {
  const { plugins } = await listPlugins(hostOf(options));
  if (options.json) console.log(JSON.stringify({ plugins }, null, 2));
  else if (plugins[0]) console.log(printable(plugins.map(titleOf).join('\n\n')));
  else console.error('No plugin is installed. Add one with "muster plugins add".');
}

export async function remove(name: string, options: Options): Promise<void> {
  await installer.removePlugin(hostOf(options), name);
  console.log(printable(`Removed ${name}.`));
}
