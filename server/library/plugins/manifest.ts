// A plugin's `.claude-plugin/plugin.json`. A marketplace's entry for a plugin may hold the same fields.
import { z } from 'zod';
import { validate } from '../../../shared/protocol/field-faults.ts';

export const MANIFEST = '.claude-plugin/plugin.json';

const Paths = z.union([z.string(), z.array(z.string())]);
const Inline = z.record(z.string(), z.unknown());
const Configs = z.union([z.string(), Inline, z.array(z.union([z.string(), Inline]))]);

const FIELDS = {
  name: z.string(),
  version: z.coerce.string(),
  description: z.string(),
  commands: Paths,
  agents: Paths,
  skills: Paths,
  hooks: Configs,
  mcpServers: Configs,
};

export type Manifest = { [Field in keyof typeof FIELDS]?: z.infer<(typeof FIELDS)[Field]> } & Record<string, unknown>;

/** Leaves out each field of the wrong form, and tells `onFault`, so that the others still count. */
export function checkManifest(written: Record<string, unknown>, onFault: (reason: string) => void): Manifest {
  const manifest = { ...written };
  for (const [field, schema] of Object.entries(FIELDS)) {
    const { data, faults } = validate(schema.nullish(), written[field]);
    manifest[field] = data ?? undefined;
    if (faults) onFault(`its field ${field} has a form that Muster does not read`);
  }
  return manifest;
}
