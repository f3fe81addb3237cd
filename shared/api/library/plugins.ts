// Plugins in Claude Code's form. One is first fetched as a preview, and that preview is what gets installed.
import { z } from 'zod';
import { response } from '../response.ts';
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
