// The roles of each workspace, as their files are now.
import type { RoleList } from '../../shared/api.ts';
import type { ShelfFolders } from '../feature.ts';
import type { Catalog, Role } from '../team/ports.ts';
import { IN_HOME, IN_WORKSPACE, ROLE_FORMAT } from './dialects.ts';
import { createLibrary, type Ranked } from './library.ts';
import { mergeLayers } from './merge.ts';
import type { LoadedRole } from './role.ts';
import { withoutTrust } from './trust.ts';
import type { Refusal } from './walk.ts';

interface Merged extends Pick<RoleList, 'needsTrust' | 'refused' | 'shadowed'> {
  loaded: LoadedRole[];
  roles: Role[];
}

export interface RoleCatalog extends Catalog {
  list(workspace: string): RoleList;
}

function merge(all: Ranked<LoadedRole>[], refused: Refusal[], isTrusted: boolean): Merged {
  const { layers, needsTrust } = isTrusted ? { layers: all, needsTrust: [] } : withoutTrust(all);
  const { loaded, shadowed } = mergeLayers(layers);
  return { loaded, roles: loaded.map(({ role }) => role), refused, shadowed, needsTrust };
}

export function createCatalog(
  folders: ShelfFolders,
  known: { trusts(workspace: string): boolean; knowsModel(name: string): boolean },
): RoleCatalog {
  const library = createLibrary({
    folders,
    inWorkspace: IN_WORKSPACE,
    inHome: IN_HOME,
    format: ROLE_FORMAT,
    merge: (layers, refused) => ({ layers, refused, byTrust: new Map<boolean, Merged>() }),
  });

  function current(workspace: string, thorough = false): Merged {
    const { layers, refused, byTrust } = library(workspace, thorough);
    const isTrusted = known.trusts(workspace);
    const merged = byTrust.get(isTrusted) ?? merge(layers, refused, isTrusted);
    byTrust.set(isTrusted, merged);
    return merged;
  }

  function list(workspace: string): RoleList {
    const { loaded, refused, shadowed, needsTrust } = current(workspace, true);
    function describe({ role, file, notices }: LoadedRole): RoleList['roles'][number] {
      const { id, name, description, tools, rules = [], mcp = [], model = null } = role;
      const all = [...notices];
      if (model && !known.knowsModel(model))
        all.push({ code: 'unknown-model', message: `The model ${model} is not configured, so the default is used` });
      for (const held of needsTrust.filter((held) => held.id.toLowerCase() === id.toLowerCase()))
        all.push({ code: 'needs-trust', message: `${held.file} replaces this role once you trust the workspace` });
      return { id, name, description, tools: [...tools], rules, mcp, model, file, notices: all };
    }
    return { workspace, roles: loaded.map(describe), refused, shadowed, needsTrust };
  }

  return { roles: (workspace) => current(workspace).roles, list };
}
