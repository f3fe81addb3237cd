// Documents used to be kept by a role's id alone, for all workspaces. This moves them to the roles that had them.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RoleCatalog } from '../../library/roles/catalog.ts';
import { digestOf } from '../../library/roles/register.ts';
import { inIndex } from './index-thread.ts';

const BY_ID = /^[0-9a-f]{32}\.db$/;

export const nameById = (id: string): string => `${digestOf(id.normalize().toLowerCase())}.db`;

export const keptById = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).filter((name) => BY_ID.test(name)) : [];

/**
 * Nothing says which namesake the documents were meant for, so each role that could search them gets its own copy. If
 * none could, they go to those that wait for trust. If there is no such role at all, they stay until one is found.
 */
export async function migrate(
  folder: string,
  workspaces: readonly string[],
  catalog: RoleCatalog,
  pathOf: (key: string) => string,
): Promise<void> {
  const names = keptById(folder);
  const holders = workspaces.flatMap((workspace) => {
    const untrusted = new Set(catalog.roles(workspace).flatMap((role) => (role.untrusted ? role.source : [])));
    return catalog
      .filed(workspace)
      .map((role) => ({ role, workspace, name: nameById(role.id), couldSearch: !untrusted.has(role.source) }));
  });
  for (const name of names) {
    const namesakes = holders.filter((holder) => holder.name === name);
    const searchers = namesakes.filter(({ couldSearch }) => couldSearch);
    const heirs = searchers.length > 0 ? searchers : namesakes;
    const keys = new Set(heirs.map(({ role, workspace }) => catalog.identities.identify(role, workspace)));
    for (const key of keys) await inIndex('copy', join(folder, name), pathOf(key));
    if (keys.size > 0) await inIndex('erase', join(folder, name));
  }
}
