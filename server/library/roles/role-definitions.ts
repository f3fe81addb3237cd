import { z } from 'zod';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { oncePer } from '../../../shared/util/once.ts';
import { headline, messageOf } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import type { Equipment, Role } from '../../team/ports.ts';
import type { Tool } from '../../team/tool.ts';
import type { DefinitionKind } from '../definitions.ts';
import { createSearch } from '../search.ts';
import { openPermissions } from '../set-up/permissions.ts';
import type { RoleCatalog } from './catalog.ts';

const MAX_LISTED = 20;
const LISTED_OF_MANY = 10;
const MAX_FOUND = 10;

function limitsOf({ tools }: Role): string {
  const lacks = (...names: Role['tools']): boolean => !names.some((name) => tools.includes(name));
  const limits = [lacks('write_file', 'edit_file') && 'edit', lacks('run_command') && 'run commands'].filter(Boolean);
  return limits.length > 0 ? ` (cannot ${limits.join(' or ')})` : '';
}

const lineOf = (role: Role, length: number): string =>
  `- ${role.id}: ${headline(role.description, length)}${limitsOf(role)}`;

function findRoles(roles: readonly Role[]): Tool<{ query: string }> {
  const search = createSearch(
    roles.map((role) => ({ role, name: `${role.id} ${role.name}`, description: role.description })),
  );
  return {
    name: 'find_roles',
    description: 'Search all roles by keywords.',
    parameters: z.object({ query: z.string().max(500) }),
    access: 'read',
    prepare: ({ query }) => ({
      async run() {
        const lines = search(query, MAX_FOUND).map(({ role }) => lineOf(role, 400));
        return lines.join('\n') || 'No role matches. Try other words.';
      },
    }),
  };
}

/** What an agent that delegates is told: all of a few roles, or the first of many and a tool to search them. */
function offerOf(roles: readonly Role[], delegates: readonly string[]): Partial<Equipment> {
  const ids = new Set(delegates.map((id) => id.toLowerCase()));
  const offered = roles.filter((role) => role.delegatable && (ids.has('*') || ids.has(role.id.toLowerCase())));
  const lines = (offered.length > MAX_LISTED ? offered.slice(0, LISTED_OF_MANY) : offered).map((role) =>
    lineOf(role, 200),
  );
  const more = offered.length - lines.length;
  if (more > 0) lines.push(`find_roles searches these and ${more} more.`);
  return {
    news: { roles: `Roles that you can assign to:\n${lines.join('\n') || 'None.'}` },
    tools: more > 0 ? [findRoles(offered)] : [],
  };
}

/** Lets the editor work on role files, and tells agents of the roles on offer. */
export function roleDefinitions(host: Host, catalog: RoleCatalog): DefinitionKind & Feature {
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
    equip(scope) {
      const { project, role } = scope;
      const { delegates } = scope.setup;
      // Gives the role a key if it has none, so that this run is found again after a rename.
      catalog.identities.keyOf(project, role);
      if (delegates.length === 0) return {};
      const roles = catalog.prominent(project);
      const ids = roles.map(({ id }) => id);
      const denied = host.use(openPermissions).deniedAmong('role', ids, scope);
      const key = JSON.stringify([delegates, denied]);
      const offer =
        offersAmong(roles).get(key) ??
        offerOf(
          roles.filter(({ id }) => !denied.includes(id)),
          delegates,
        );
      offersAmong(roles).set(key, offer);
      return offer;
    },
  };
}
