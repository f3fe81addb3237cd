// Documents used to be kept by a role's id alone, for all workspaces. This moves them to the roles that had them.
import { join } from 'node:path';
import type { RoleCatalog } from '../../library/roles/catalog.ts';
import { digestOf } from '../../library/roles/key-log.ts';
import { namesIn } from '../../workspace/files/paths.ts';
import { inIndex } from './index-thread.ts';

const BY_ID = /^[0-9a-f]{32}\.db$/;

export const nameById = (id: string): string => `${digestOf(id.normalize().toLowerCase())}.db`;

export const keptById = (folder: string): string[] => namesIn(folder).filter((name) => BY_ID.test(name));

/**
 * Several roles may have the id, so each that could search the documents gets a copy. If none could, the untrusted ones
 * do. If no role has the id, the documents stay until one is found.
 */
export async function migrate(
  folder: string,
  workspaces: readonly string[],
  catalog: RoleCatalog,
  pathOf: (key: string) => string,
): Promise<void> {
  const names = keptById(folder);
  const roles = workspaces.flatMap((workspace) => {
    const untrusted = new Set(catalog.roles(workspace).flatMap((role) => (role.untrusted ? role.source : [])));
    return catalog
      .files(workspace)
      .map((role) => ({ role, workspace, name: nameById(role.id), couldSearch: !untrusted.has(role.source) }));
  });
  for (const name of names) {
    const withId = roles.filter((role) => role.name === name);
    const searchers = withId.filter(({ couldSearch }) => couldSearch);
    const recipients = searchers.length > 0 ? searchers : withId;
    const keys = new Set(recipients.map(({ role, workspace }) => catalog.identities.identify(role, workspace)));
    for (const key of keys) await inIndex('copy', join(folder, name), pathOf(key));
    if (keys.size > 0) await inIndex('erase', join(folder, name));
  }
}
