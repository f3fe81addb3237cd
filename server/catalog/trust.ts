// A workspace may be a stranger's. Until the user trusts it, it replaces neither the leader nor a reviewer.
import type { RoleList } from '../../shared/api.ts';
import { LEADER_ROLE } from '../../shared/names.ts';
import type { Outcome } from './layer.ts';
import { keyOf, mergeLayers } from './merge.ts';
import type { LoadedRole } from './role.ts';

export type Layers = readonly [
  trusted: readonly Outcome[],
  own: readonly Outcome[],
  user: readonly Outcome[],
  builtIn: readonly Outcome[],
];

const rolesIn = (layer: readonly Outcome[]): LoadedRole[] => layer.filter((outcome) => 'role' in outcome);

export function mergeUntrusted([trusted, own, user, builtIn]: Layers): Pick<RoleList, 'needsTrust'> & {
  loaded: LoadedRole[];
} {
  const reviewers = rolesIn(builtIn)
    .map(keyOf)
    .filter((id) => id.endsWith('-reviewer'));
  const isGuarded = (loaded: LoadedRole) => [LEADER_ROLE, ...reviewers].includes(keyOf(loaded));
  // In the home folder, the workspace's roles are the user's own.
  const usersFiles = new Set(user.map(({ file }) => file));
  const shadowed = new Set(rolesIn(trusted).map(keyOf));
  const foreign = rolesIn(own).filter((loaded) => !usersFiles.has(loaded.file) && !shadowed.has(keyOf(loaded)));

  const held = foreign.filter(isGuarded);
  const admitted = foreign
    .filter((loaded) => !isGuarded(loaded))
    .map((loaded) => ({ ...loaded, role: { ...loaded.role, untrusted: true } }));
  const loaded = mergeLayers([trusted, admitted, user, builtIn]).map((inForce) => {
    const notices = held
      .filter((override) => keyOf(override) === keyOf(inForce))
      .map(({ file }) => ({ code: 'needs-trust', message: `${file} replaces this role once you trust the workspace` }));
    return { ...inForce, notices: [...inForce.notices, ...notices] };
  });
  return { loaded, needsTrust: held.map(({ role, file }) => ({ id: role.id, file })) };
}
