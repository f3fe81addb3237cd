// One set of roles from several layers: a stronger layer shadows a weaker one, and equals both stay.

import type { RoleList } from '../../../shared/api/conversations.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import type { Ranked } from '../loader/library.ts';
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
export function mergeLayers(layers: Ranked<LoadedRole>[]): Pick<RoleList, 'shadowed'> & { loaded: LoadedRole[] } {
  const byId = new Map<string, { layer: Ranked<LoadedRole>; rivals: [LoadedRole, ...LoadedRole[]] }>();
  const shadowed: RoleList['shadowed'] = [];
  for (const layer of layers) {
    for (const loaded of layer.items) {
      const claim = byId.get(keyOf(loaded));
      if (!claim) byId.set(keyOf(loaded), { layer, rivals: [loaded] });
      else if (claim.layer === layer) claim.rivals.push(loaded);
      // One folder can serve two layers.
      else if (claim.rivals.every(({ file }) => file !== loaded.file))
        shadowed.push({ id: loaded.role.id, file: loaded.file, by: claim.rivals[0].file });
    }
  }
  const taken = new Set(byId.keys());
  const loaded = [...byId.values()].flatMap(({ rivals }) => keepAll(rivals, taken));
  return { loaded: loaded.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)), shadowed };
}
