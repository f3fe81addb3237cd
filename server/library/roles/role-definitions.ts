import { Refusal } from '../../../shared/protocol/refusal.ts';
import { oncePer } from '../../../shared/util/once.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Feature } from '../../app/feature.ts';
import type { Equipment, Role } from '../../team/ports.ts';
import type { DefinitionKind } from '../definitions.ts';
import type { RoleCatalog } from './catalog.ts';
import { offerOf } from './offer.ts';

/** Lets the editor work on role files, and tells agents of the roles on offer. */
export function roleDefinitions(catalog: RoleCatalog): DefinitionKind & Feature {
  const offersAmong = oncePer((_roles: readonly Role[]) => new Map<string, Partial<Equipment>>());
  return {
    kind: 'role',
    pathFor: (name) => `roles/${name}.md`,
    check(text, workspace) {
      try {
        const { id, notices } = catalog.check(text, workspace);
        return { name: id, notices: notices.map(({ message }) => message) };
      } catch (error) {
        throw new Refusal('invalid', `This is not a valid role: ${messageOf(error)}`);
      }
    },
    list(workspace) {
      const { roles, refused } = catalog.list(workspace);
      return { items: roles.map(({ id, description, file }) => ({ name: id, description, file })), refused };
    },
    equip({ project, role, setup: { delegates } }) {
      // Gives the role a key if it has none, so that this run is found again after a rename.
      catalog.identities.keyOf(project, role);
      if (delegates.length === 0) return {};
      const roles = catalog.prominent(project);
      const offer = offersAmong(roles).get(`${delegates}`) ?? offerOf(roles, delegates);
      offersAmong(roles).set(`${delegates}`, offer);
      return offer;
    },
  };
}
