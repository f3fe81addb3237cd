import type { Feature, Shelf } from '../feature.ts';
import type { createCatalog } from './catalog.ts';

/** The catalog as a shelf, and as the feature that tells agents of the roles on offer. */
export function roleShelf(catalog: ReturnType<typeof createCatalog>): Shelf & Feature {
  return {
    kind: 'role',
    pathFor: (name) => `roles/${name}.md`,
    check: () => ({ name: '', notices: [] }),
    list(workspace) {
      const { roles, refused } = catalog.list(workspace);
      return { items: roles.map(({ id, description, file }) => ({ name: id, description, file })), refused };
    },
  };
}
