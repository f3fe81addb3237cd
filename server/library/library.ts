// The roles, skills and workflows that users write. Features reach them with `host.use(openLibrary)`.
import type { Host } from '../app/feature.ts';
import { createCatalog } from './roles/catalog.ts';
import { roleDefinitions } from './roles/role-definitions.ts';
import { createSkills } from './skills/skills.ts';
import { createWorkflows } from './workflows/workflows.ts';

export function openLibrary(host: Host) {
  const { foldersOf, trusts, models } = host;
  const catalog = createCatalog(foldersOf('roles'), {
    trusts,
    knowsModel: models.knows,
    knowsSkill: (workspace, name): boolean => skills.named(workspace, name) !== undefined,
  });
  const skills = createSkills(host, catalog);
  const workflows = createWorkflows(foldersOf('workflows'), trusts, catalog);
  return { catalog, roles: roleDefinitions(host, catalog), skills, workflows };
}

/** Each kind is also a feature, which tells agents what is on offer. */
export function definitionKinds(host: Host) {
  const { roles, skills, workflows } = host.use(openLibrary);
  return [roles, skills, workflows];
}
