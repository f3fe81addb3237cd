// The roles of each workspace, as their files are now.
import { dirname } from 'node:path';
import type { RoleList } from '../../../shared/api/conversations.ts';
import { oncePer } from '../../../shared/util/once.ts';
import type { Role } from '../../team/ports.ts';
import type { Scope } from '../../team/tool.ts';
import type { DefinitionFolders } from '../definitions.ts';
import { cleanText } from '../loader/files.ts';
import { createLibrary, type Ranked } from '../loader/library.ts';
import { type Replaced, sortRefusals } from '../loader/replaced.ts';
import type { RefusedFile } from '../loader/walk.ts';
import { IN_HOME, IN_WORKSPACE, ROLE_FORMAT, ROLES_IN_PLUGIN } from './dialects.ts';
import { createIdentities } from './identities.ts';
import { inheritAll, inheritFrom } from './inherit.ts';
import { digestOf, type RoleFile } from './key-log.ts';
import { mergeLayers } from './merge.ts';
import { noticesAmong } from './notices.ts';
import type { Notice } from './permissions/grants.ts';
import { withoutTrust } from './permissions/trust.ts';
import { type LoadedRole, markdownRole } from './role.ts';

const UNNAMED = '(unnamed)';

interface Merged extends Pick<RoleList, 'needsTrust' | 'refused' | 'shadowed'> {
  /** Before inheritance. */
  layers: Ranked<LoadedRole>[];
  loaded: LoadedRole[];
  roles: Role[];
  prominent: Role[];
  /** By id and by name, in lower case. */
  byName: Map<string, Role>;
}

export type RoleCatalog = ReturnType<typeof createCatalog>;

function merge(all: Ranked<LoadedRole>[], refused: RefusedFile[], replaced: Replaced[], isTrusted: boolean): Merged {
  const { layers, needsTrust } = isTrusted ? { layers: all, needsTrust: [] } : withoutTrust(all);
  const { layers: complete, failures } = inheritAll(layers);
  const unusable = sortRefusals(complete, failures);
  const { loaded, ...merged } = mergeLayers(complete);
  const shadowed = [
    ...merged.shadowed,
    ...[...replaced, ...unusable.replaced].map(({ name, ...at }) => ({ id: name, ...at })),
  ];
  const roles = loaded.map(({ role }) => role);
  const layerSizes = new Map(layers.flatMap(({ items }) => items.map(({ file }) => [file, items.length])));
  const prominent = loaded
    .toSorted((a, b) => (layerSizes.get(a.file) ?? 0) - (layerSizes.get(b.file) ?? 0))
    .map(({ role }) => role);
  // An id counts before another role's name.
  const byName = new Map(
    (['name', 'id'] as const).flatMap((field) => roles.map((role) => [role[field].toLowerCase(), role] as const)),
  );
  return { layers, loaded, roles, prominent, byName, refused: [...refused, ...unusable.refused], shadowed, needsTrust };
}

const roleFilesIn = oncePer((layers: Ranked<LoadedRole>[], workspace: string): RoleFile[] =>
  [workspace, undefined].flatMap((place) =>
    mergeLayers(layers.filter(({ origin }) => (origin === 'workspace') === Boolean(place))).loaded.map(
      ({ role, file }) => ({ id: role.id, source: digestOf(file), workspace: place }),
    ),
  ),
);

export function createCatalog(
  folders: DefinitionFolders,
  known: {
    trusts(workspace: string): boolean;
    knowsModel(name: string): boolean;
    knowsSkill(workspace: string, name: string): boolean;
  },
) {
  const library = createLibrary({
    folders,
    inWorkspace: IN_WORKSPACE,
    inHome: IN_HOME,
    inPlugin: ROLES_IN_PLUGIN,
    format: ROLE_FORMAT,
    merge: (layers, refused, replaced) => ({ layers, refused, replaced, byTrust: new Map<boolean, Merged>() }),
  });

  function current(workspace: string, thorough = false): Merged {
    const { layers, refused, replaced, byTrust } = library(workspace, thorough);
    const isTrusted = known.trusts(workspace);
    const merged = byTrust.get(isTrusted) ?? merge(layers, refused, replaced, isTrusted);
    byTrust.set(isTrusted, merged);
    return merged;
  }

  function noticesOf({ role, notices }: LoadedRole, merged: Merged, workspace: string): Notice[] {
    const knowsSkill = (name: string): boolean => known.knowsSkill(workspace, name);
    return [...notices, ...noticesAmong(role, { ...merged, knowsModel: known.knowsModel, knowsSkill })];
  }

  /** The role that `text` would be if it were saved in this workspace. */
  function draft(text: string, workspace: string, { layers } = current(workspace)): LoadedRole {
    const own = markdownRole(`${UNNAMED}.md`, cleanText(text));
    return inheritFrom([{ origin: 'workspace', items: [own] }, ...layers])(own);
  }

  const roles = (workspace: string): readonly Role[] => current(workspace).roles;
  // A deletion or rename must be seen at once, or the role's documents could go to the wrong file.
  const files = (workspace: string): RoleFile[] => roleFilesIn(library(workspace, true).layers, workspace);

  return {
    roles,
    draft,
    /** The roles in effect, each with its file. It is the same array until a file or the workspace's trust changes. */
    loaded: (workspace: string): readonly LoadedRole[] => current(workspace).loaded,
    /** An agent's role as its file is now, for what its `Setup` leaves out. */
    roleOf: ({ project, role }: Pick<Scope, 'project' | 'role'>): Role | undefined =>
      current(project).byName.get(role.toLowerCase()),
    /** The workspace's role files and the global ones, shadowed or not. */
    files,
    identities: createIdentities(dirname(folders.user), { roles, files }),
    /** The roles of the smallest folders first, so that the presets and the user's few come before a large library. */
    prominent: (workspace: string): readonly Role[] => current(workspace).prominent,
    list(workspace: string): RoleList {
      const merged = current(workspace, true);
      const roles = merged.loaded.map((loaded) => {
        const { id, name, description, tools, rules = [], mcp = [], model = null, untrusted } = loaded.role;
        const notices = noticesOf(loaded, merged, workspace);
        const team = { delegates: [...loaded.role.delegates], delegatable: loaded.role.delegatable };
        return {
          id,
          name,
          description,
          tools: [...tools],
          rules,
          mcp,
          model,
          ...team,
          file: loaded.file,
          untrusted,
          notices,
        };
      });
      return { workspace, roles, refused: merged.refused, shadowed: merged.shadowed, needsTrust: merged.needsTrust };
    },
    /** Reads `text` as if it were saved in this workspace. `id` is empty if it will come from the file's name. */
    check(text: string, workspace: string): { id: string; notices: Notice[] } {
      const merged = current(workspace, true);
      const loaded = draft(text, workspace, merged);
      return { id: loaded.role.id === UNNAMED ? '' : loaded.role.id, notices: noticesOf(loaded, merged, workspace) };
    },
  };
}
