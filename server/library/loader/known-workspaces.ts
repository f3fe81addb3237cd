import type { Host } from '../../app/feature.ts';

/** The workspaces that are known to be in use: the server's own, the trusted ones, and those of its conversations. */
export async function knownWorkspaces({ workspaceAt, settings, store }: Host): Promise<string[]> {
  const used = (await store.list()).filter(({ demo }) => !demo).map(({ workspace }) => workspace);
  return [...new Set([workspaceAt(), ...settings().trusted, ...used])];
}
