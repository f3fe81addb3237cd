// The roles of each workspace, as their files are now.
import { resolve } from 'node:path';
import type { RoleList } from '../../shared/api.ts';
import type { Catalog, Role } from '../team/ports.ts';
import { createLayer, type Layer, sameItems } from './layer.ts';
import { mergeLayers } from './merge.ts';
import type { LoadedRole } from './role.ts';
import { type Layers, mergeUntrusted } from './trust.ts';

const MAX_WORKSPACES = 256;

/** A workspace's roles, and what they were merged from. */
interface Merged extends Pick<RoleList, 'needsTrust'> {
  layers: Layers;
  isTrusted: boolean;
  loaded: LoadedRole[];
  roles: Role[];
}

interface View {
  own: Layer;
  merged?: Merged;
}

export function createCatalog(
  folders: {
    builtIn: string;
    user: string;
    trusted: string[];
  },
  known: { trusts(workspace: string): boolean; knowsModel(name: string): boolean },
): Catalog & { list(workspace: string): RoleList } {
  const trusted = createLayer(folders.trusted, { dotFolders: true });
  const user = createLayer([folders.user]);
  const builtIn = createLayer([folders.builtIn]);
  const views = new Map<string, View>();

  function open(workspace: string): View {
    const view: View = { own: createLayer([resolve(workspace, '.muster', 'roles')]) };
    const [oldest] = views.keys();
    if (oldest !== undefined && views.size >= MAX_WORKSPACES) views.delete(oldest);
    views.set(workspace, view);
    return view;
  }

  function current(workspace: string): Merged {
    const view = views.get(workspace) ?? open(workspace);
    const layers: Layers = [trusted(), view.own(), user(), builtIn()];
    const isTrusted = known.trusts(workspace);
    if (view.merged?.isTrusted === isTrusted && sameItems(layers, view.merged.layers)) return view.merged;
    const { loaded, needsTrust } = isTrusted ? { loaded: mergeLayers(layers), needsTrust: [] } : mergeUntrusted(layers);
    view.merged = { layers, isTrusted, loaded, needsTrust, roles: loaded.map(({ role }) => role) };
    return view.merged;
  }

  function describe({ role, file, notices }: LoadedRole): RoleList['roles'][number] {
    const { id, name, description, tools, rules = [], mcp = [], model = null } = role;
    const unknown = { code: 'unknown-model', message: `The model ${model} is not configured, so the default is used` };
    const all = model && !known.knowsModel(model) ? [...notices, unknown] : notices;
    return { id, name, description, tools: [...tools], rules, mcp, model, file, notices: all };
  }

  function list(workspace: string): RoleList {
    const { loaded, layers, needsTrust } = current(workspace);
    const refusals = layers.flat().filter((outcome) => 'reason' in outcome);
    return {
      workspace,
      roles: loaded.map(describe),
      // One folder can serve two layers, as when the workspace is the home folder.
      refused: [...new Map(refusals.map((refusal) => [refusal.file, refusal])).values()],
      needsTrust,
    };
  }

  return { roles: (workspace) => current(workspace).roles, list };
}
