import type { Feature, Host, Shelf } from '../feature.ts';

/** `mcp` is that feature, and `onRoleDeleted` removes what is kept for a role besides its file. */
export function createStudio(
  _host: Host,
  _shelves: readonly Shelf[],
  _parts: { mcp: Feature; onRoleDeleted(id: string): Promise<void> },
): Feature {
  return {};
}
