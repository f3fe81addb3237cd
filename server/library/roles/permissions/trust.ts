// Until the user trusts a workspace, its roles may not replace the leader, a reviewer or a role that others rely on.
import type { RoleList } from '../../../../shared/api/conversations.ts';
import { GATE_REVIEWERS, LEADER_ROLE } from '../../../../shared/protocol/names.ts';
import type { Ranked } from '../../loader/library.ts';
import { keyOf } from '../merge.ts';
import type { LoadedRole } from '../role.ts';

export function withoutTrust(
  all: Ranked<LoadedRole>[],
): Pick<RoleList, 'needsTrust'> & { layers: Ranked<LoadedRole>[] } {
  const from = (wanted: Ranked<LoadedRole>['origin']) =>
    all.flatMap(({ origin, items }) => (origin === wanted ? items : []));
  // Replacing the base or the judge of one of the user's roles would change that role too.
  const reliedOn = all
    .flatMap(({ origin, items }) => (origin === 'workspace' ? [] : items))
    .flatMap(({ source, role }) => [
      source.fields.extends,
      role.guardrails || role.plans ? role.id : undefined,
      ...(role.guardrails ?? []).map((guardrail) => guardrail.role),
    ])
    .flatMap((id) => id?.toLowerCase() ?? []);
  const protectedIds = new Set([LEADER_ROLE, ...GATE_REVIEWERS, ...reliedOn]);
  for (const loaded of from('trusted')) protectedIds.delete(keyOf(loaded));
  const isProtected = (loaded: LoadedRole): boolean =>
    protectedIds.has(keyOf(loaded)) || protectedIds.has(loaded.role.name.toLowerCase());

  const admit = (items: readonly LoadedRole[]): LoadedRole[] =>
    items
      .filter((loaded) => !isProtected(loaded))
      .map((loaded) => ({ ...loaded, role: { ...loaded.role, untrusted: true } }));
  return {
    layers: all.map(({ origin, items }) => ({ origin, items: origin === 'workspace' ? admit(items) : items })),
    needsTrust: from('workspace')
      .filter(isProtected)
      .map(({ role, file }) => ({ id: role.id, file })),
  };
}
