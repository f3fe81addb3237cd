// The roles of each workspace, as their files are now.
import type { RoleList } from '../../shared/api.ts';
import { sameName } from '../../shared/names.ts';
import type { ShelfFolders } from '../feature.ts';
import type { Catalog, Role } from '../team/ports.ts';
import { IN_HOME, IN_WORKSPACE, ROLE_FORMAT } from './dialects.ts';
import { cleanText } from './files.ts';
import type { Notice } from './grants.ts';
import { inheritAll, inheritorFrom } from './inherit.ts';
import { createLibrary, type Ranked } from './library.ts';
import { mergeLayers } from './merge.ts';
import { type LoadedRole, markdownRole } from './role.ts';
import { withoutTrust } from './trust.ts';
import type { Refusal } from './walk.ts';

const UNNAMED = '(unnamed)';

interface Merged extends Pick<RoleList, 'needsTrust' | 'refused' | 'shadowed'> {
  /** Before inheritance. */
  layers: Ranked<LoadedRole>[];
  loaded: LoadedRole[];
  roles: Role[];
  prominent: Role[];
  /** Every id and name, in lower case. */
  names: Set<string>;
}

export interface RoleCatalog extends Catalog {
  /** The same roles, those of the smallest folders first: the presets and a few of one's own before a large library. */
  prominent(workspace: string): readonly Role[];
  list(workspace: string): RoleList;
  /** Reads `text` as if it were saved in this workspace. `id` is empty if it will come from the file's name. */
  check(text: string, workspace: string): { id: string; notices: Notice[] };
}

function merge(all: Ranked<LoadedRole>[], refused: Refusal[], isTrusted: boolean): Merged {
  const { layers, needsTrust } = isTrusted ? { layers: all, needsTrust: [] } : withoutTrust(all);
  const { layers: complete, orphans } = inheritAll(layers);
  const { loaded, shadowed } = mergeLayers(complete);
  const roles = loaded.map(({ role }) => role);
  const crowds = new Map(layers.flatMap(({ items }) => items.map(({ file }) => [file, items.length])));
  const prominent = loaded
    .toSorted((a, b) => (crowds.get(a.file) ?? 0) - (crowds.get(b.file) ?? 0))
    .map(({ role }) => role);
  const names = new Set(roles.flatMap(({ id, name }) => [id.toLowerCase(), name.toLowerCase()]));
  return { layers, loaded, roles, prominent, names, refused: [...refused, ...orphans], shadowed, needsTrust };
}

export function createCatalog(
  folders: ShelfFolders,
  known: {
    trusts(workspace: string): boolean;
    knowsModel(name: string): boolean;
    knowsSkill?(workspace: string, name: string): boolean;
  },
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

  function noticesOf({ role, notices }: LoadedRole, { names, needsTrust }: Merged): Notice[] {
    const all = [...notices];
    if (role.model && !known.knowsModel(role.model))
      all.push({ code: 'unknown-model', message: `The model ${role.model} is not configured, so the default is used` });
    for (const { file } of needsTrust.filter(({ id }) => sameName(id, role.id)))
      all.push({ code: 'needs-trust', message: `${file} replaces this role once you trust the workspace` });
    const named = [
      ...role.delegates,
      ...(role.handoffs ?? []),
      ...(role.guardrails ?? []).flatMap(({ role }) => role ?? []),
    ];
    const exists = (name: string): boolean =>
      names.has(name.toLowerCase()) || sameName(role.id, name) || sameName(role.name, name);
    const missing = named.filter((name) => name !== '*' && !exists(name));
    if (missing.length > 0) all.push({ code: 'unknown-role', message: `There is no such role: ${missing.join(', ')}` });
    return all;
  }

  return {
    roles: (workspace) => current(workspace).roles,
    prominent: (workspace) => current(workspace).prominent,
    list(workspace) {
      const merged = current(workspace, true);
      const roles = merged.loaded.map((loaded) => {
        const { id, name, description, tools, rules = [], mcp = [], model = null } = loaded.role;
        const notices = noticesOf(loaded, merged);
        return { id, name, description, tools: [...tools], rules, mcp, model, file: loaded.file, notices };
      });
      return { workspace, roles, refused: merged.refused, shadowed: merged.shadowed, needsTrust: merged.needsTrust };
    },
    check(text, workspace) {
      const merged = current(workspace, true);
      const draft = markdownRole(`${UNNAMED}.md`, cleanText(text));
      const loaded = inheritorFrom([{ origin: 'workspace', items: [draft] }, ...merged.layers])(draft);
      return { id: loaded.role.id === UNNAMED ? '' : loaded.role.id, notices: noticesOf(loaded, merged) };
    },
  };
}
