// Plugins in Claude Code's form. One is first fetched as a preview, and that preview is what gets installed.
import { z } from 'zod';
import { response } from './response.ts';
import { SetUpItem } from './set-up.ts';

export const PluginDetails = response(() => ({
  name: z.string(),
  version: z.string().optional(),
  description: z.string().optional(),
  source: z.string().optional().describe('The folder or git URL that its files came from.'),
  commit: z.string().optional(),
  items: z.array(SetUpItem).describe('What it adds and runs. Each `file` is relative to the plugin.'),
}));
export type PluginDetails = z.infer<typeof PluginDetails>;

export const PluginList = response(() => ({ plugins: z.array(PluginDetails) }));
export type PluginList = z.infer<typeof PluginList>;

export const PluginSource = z.strictObject({
  source: z
    .string()
    .trim()
    .min(1)
    .max(2000)
    .describe('A folder, a git URL or `OWNER/REPO`. Add `#REF` for a branch, tag or commit.'),
  name: z.string().max(200).optional().describe('The plugin to take, if the source is a marketplace.'),
});
export type PluginSource = z.infer<typeof PluginSource>;

export const PreviewId = z.strictObject({ id: z.string().describe('Of a preview. It lasts an hour.') });

export const PluginPreview = z.lazy(() =>
  z.union([
    z.object({ id: z.string(), plugin: PluginDetails, replaces: PluginDetails.optional() }),
    z.object({ choices: z.array(z.object({ name: z.string(), description: z.string() })) }),
  ]),
);
export type PluginPreview = z.infer<typeof PluginPreview>;

/** Its version and where it came from, in one line. */
export const originOf = ({ version, source, commit }: PluginDetails): string =>
  [version, source && `from ${source}`, commit && `at ${commit.slice(0, 12)}`].filter(Boolean).join(' ');

/** The kinds of item that a plugin adds, and what the owner should know of each. */
export const PLUGIN_PARTS = [
  { kind: 'mcp', title: 'MCP servers', note: 'They run outside the sandbox, with all your rights.' },
  { kind: 'hook', title: 'Hooks', note: 'They run in the sandbox, in every workspace.' },
  { kind: 'command', title: 'Commands' },
  { kind: 'skill', title: 'Skills' },
  { kind: 'role', title: 'Roles' },
] as const;

/** What has no effect or is broken, with the names of all the items that share a cause. */
export function shortfallsOf({ items }: PluginDetails): { names: string; cause: string; isBroken: boolean }[] {
  const causes = new Set(items.flatMap(({ cause }) => cause ?? []));
  return [...causes].map((cause) => {
    const affected = items.filter((item) => item.cause === cause);
    const names = affected.map(({ kind, name, file }) => (kind === 'plugin' ? file : name));
    return { names: [...new Set(names)].join(', '), cause, isBroken: affected[0]?.state === 'broken' };
  });
}
