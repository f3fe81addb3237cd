// One set of roles from several layers: a stronger layer shadows a weaker one, and duplicates within a layer all stay.
import type { RoleList } from '../../../shared/api/conversations.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import type { Ranked } from '../loader/library.ts';
import { fileStem, type LoadedRole } from './role.ts';

export const keyOf = ({ role }: LoadedRole): string => role.id.toLowerCase();

/** The file that is named after the id keeps it, so a stray copy does not take over. */
const keeperOf = (duplicates: LoadedRole[]): LoadedRole =>
  duplicates.find(({ file, role }) => sameName(fileStem(file), role.id)) ?? (duplicates[0] as LoadedRole);

/** All but the keeper get a number. */
function numberDuplicates(duplicates: LoadedRole[], taken: Set<string>): LoadedRole[] {
  if (duplicates.length === 1) return duplicates;
  const keeper = keeperOf(duplicates);
  const withNotice = (loaded: LoadedRole, message: string): LoadedRole => ({
    ...loaded,
    notices: [...loaded.notices, { code: 'duplicate-id', message }],
  });
  let number = 1;
  const renamed = duplicates
    .filter((duplicate) => duplicate !== keeper)
    .map((duplicate) => {
      do number++;
      while (taken.has(`${keyOf(duplicate)}-${number}`));
      const role = { ...duplicate.role, id: `${duplicate.role.id}-${number}` };
      return withNotice(
        { ...duplicate, role },
        `${keeper.file} has the id ${keeper.role.id}, so this role is ${role.id}`,
      );
    });
  return [
    withNotice(keeper, `${duplicates.length} files have the id ${keeper.role.id}, and this one keeps it`),
    ...renamed,
  ];
}

/** Takes the strongest layer first, and gives the roles in the order of their ids. */
export function mergeLayers(layers: Ranked<LoadedRole>[]): Pick<RoleList, 'shadowed'> & { loaded: LoadedRole[] } {
  const byId = new Map<string, { layer: Ranked<LoadedRole>; duplicates: LoadedRole[] }>();
  const shadowed: RoleList['shadowed'] = [];
  for (const layer of layers) {
    for (const loaded of layer.items) {
      const winner = byId.get(keyOf(loaded));
      if (!winner) byId.set(keyOf(loaded), { layer, duplicates: [loaded] });
      else if (winner.layer === layer) winner.duplicates.push(loaded);
      // One folder can serve two layers.
      else if (winner.duplicates.every(({ file }) => file !== loaded.file))
        shadowed.push({ id: loaded.role.id, file: loaded.file, by: keeperOf(winner.duplicates).file });
    }
  }
  const taken = new Set(byId.keys());
  const loaded = [...byId.values()].flatMap(({ duplicates }) => numberDuplicates(duplicates, taken));
  return { loaded: loaded.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)), shadowed };
}
