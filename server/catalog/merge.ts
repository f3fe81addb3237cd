// One set of roles from several layers: a stronger layer shadows a weaker one, and equals both stay.
import { sameName } from '../../shared/names.ts';
import type { Outcome } from './layer.ts';
import { fileStem, type LoadedRole } from './role.ts';

export const keyOf = ({ role }: LoadedRole): string => role.id.toLowerCase();

/** The file that is named after the id keeps it, so a stray copy does not take over. The others get a number. */
function keepAll(rivals: LoadedRole[], taken: Set<string>): LoadedRole[] {
  if (rivals.length === 1) return rivals;
  const keeper = rivals.find(({ file, role }) => sameName(fileStem(file), role.id)) ?? (rivals[0] as LoadedRole);
  const noting = (loaded: LoadedRole, message: string): LoadedRole => ({
    ...loaded,
    notices: [...loaded.notices, { code: 'duplicate-id', message }],
  });
  let number = 1;
  const renamed = rivals
    .filter((rival) => rival !== keeper)
    .map((rival) => {
      do number++;
      while (taken.has(`${keyOf(rival)}-${number}`));
      const role = { ...rival.role, id: `${rival.role.id}-${number}` };
      return noting({ ...rival, role }, `${keeper.file} has the id ${keeper.role.id}, so this role is ${role.id}`);
    });
  return [noting(keeper, `${rivals.length} files have the id ${keeper.role.id}, and this one keeps it`), ...renamed];
}

/** Takes the strongest layer first, and gives the roles in the order of their ids. */
export function mergeLayers(layers: readonly (readonly Outcome[])[]): LoadedRole[] {
  const byId = new Map<string, { layer: readonly Outcome[]; rivals: LoadedRole[] }>();
  for (const layer of layers) {
    for (const loaded of layer.filter((outcome) => 'role' in outcome)) {
      const claim = byId.get(keyOf(loaded)) ?? { layer, rivals: [] };
      if (claim.layer === layer) claim.rivals.push(loaded);
      byId.set(keyOf(loaded), claim);
    }
  }
  const taken = new Set(byId.keys());
  return [...byId.values()]
    .flatMap(({ rivals }) => keepAll(rivals, taken))
    .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}
