// The folders that an agent's commands may read because of its skills and its role.
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { oncePer } from '../../../shared/util/once.ts';
import type { Role } from '../../team/ports.ts';
import type { Scope } from '../../team/tool.ts';
import type { RoleCatalog } from '../roles/catalog.ts';
import type { LoadedSkill } from './collection.ts';
import { folderOf, runsNode } from './contents.ts';

/** A skill's Node scripts can import Muster's own packages, which a package manager may keep beside it or above it. */
const packageFolders = (builtIn: string): string[] => [
  join(builtIn, '..', 'node_modules'),
  createRequire(join(builtIn, 'x'))
    .resolve('docx')
    .replace(/(?<=\/node_modules)\/.*/, ''),
];

export const skillFolders = (active: readonly LoadedSkill[], builtIn: string): string[] => [
  ...active.map(folderOf),
  ...(active.some(runsNode) ? packageFolders(builtIn) : []),
];

/** Listing looks at every file, so it is done again only when the roles have changed. */
const rolesWithFolders = oncePer((_roles: readonly Role[], catalog: RoleCatalog, project: string) =>
  catalog.list(project).roles.filter(({ file }) => basename(file) === 'agent.yaml'),
);

export const roleFolders = (catalog: RoleCatalog, { project, role }: Scope): string[] =>
  rolesWithFolders(catalog.roles(project), catalog, project)
    .filter(({ id }) => id === role)
    .map(folderOf);
