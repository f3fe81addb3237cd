// The roles of each workspace, as their files are now.
import { resolve } from 'node:path';
import type { RoleList } from '../../shared/api.ts';
import type { Catalog, Role } from '../team/ports.ts';
import { createLayer, type Layer, type Outcome, sameItems } from './layer.ts';
import { mergeLayers } from './merge.ts';
import type { LoadedRole } from './role.ts';

const MAX_WORKSPACES = 256;

interface View {
  /** The strongest first. */
  layers: Layer[];
  /** What the layers held when the roles were last merged. */
  outcomes: (readonly Outcome[])[];
  loaded: LoadedRole[];
  roles: Role[];
}

export function createCatalog(
  folders: {
    builtIn: string;
    user: string;
    trusted: string[];
  },
  _known?: { trusts(workspace: string): boolean; knowsModel(name: string): boolean },
): Catalog & { list(workspace: string): RoleList } {
  const trusted = createLayer(folders.trusted, { dotFolders: true });
  const user = createLayer([folders.user]);
  const builtIn = createLayer([folders.builtIn]);
  const views = new Map<string, View>();

  function open(workspace: string): View {
    const own = createLayer([resolve(workspace, '.muster', 'roles')]);
    const view: View = { layers: [trusted, own, user, builtIn], outcomes: [], loaded: [], roles: [] };
    const [oldest] = views.keys();
    if (oldest !== undefined && views.size >= MAX_WORKSPACES) views.delete(oldest);
    views.set(workspace, view);
    return view;
  }

  function current(workspace: string): View {
    const view = views.get(workspace) ?? open(workspace);
    const outcomes = view.layers.map((layer) => layer());
    if (sameItems(outcomes, view.outcomes)) return view;
    const loaded = mergeLayers(outcomes);
    return Object.assign(view, { outcomes, loaded, roles: loaded.map(({ role }) => role) });
  }

  function list(workspace: string): RoleList {
    const { loaded, outcomes } = current(workspace);
    const refusals = outcomes.flat().filter((outcome) => 'reason' in outcome);
    return {
      roles: loaded.map(({ role: { id, name, description, tools }, model, file, notices }) => ({
        id,
        name,
        description,
        tools: [...tools],
        model,
        file,
        notices,
      })),
      // One folder can serve two layers, as when the workspace is the home folder.
      refused: [...new Map(refusals.map((refusal) => [refusal.file, refusal])).values()],
    };
  }

  return { roles: (workspace) => current(workspace).roles, list };
}
