// What an agent that delegates is told of the roles on offer: all of a few, or some of many and a tool to search them.
import { z } from 'zod';
import { headline } from '../../../shared/util/text.ts';
import type { Equipment, Role } from '../../team/ports.ts';
import type { Tool } from '../../team/tool.ts';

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

/** A word counts for more the fewer roles have it, and double in an id or a name. */
function search(roles: readonly Role[], query: string): Role[] {
  const segments = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(query.normalize().toLowerCase());
  const words = new Set([...segments].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment));
  const entries = roles.map((role) => {
    const title = `${role.id} ${role.name}`.toLowerCase();
    return { role, title, text: `${title} ${role.description.toLowerCase()}`, score: 0 };
  });
  for (const word of words) {
    const hits = entries.filter(({ text }) => text.includes(word));
    for (const hit of hits) hit.score += Math.log(1 + roles.length / hits.length) * (hit.title.includes(word) ? 2 : 1);
  }
  return entries
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_FOUND)
    .map(({ role }) => role);
}

const findRoles = (roles: readonly Role[]): Tool<{ query: string }> => ({
  name: 'find_roles',
  description: 'Search all roles by keywords.',
  parameters: z.object({ query: z.string().max(500) }),
  access: 'read',
  prepare: ({ query }) => ({
    async run() {
      const lines = search(roles, query).map((role) => lineOf(role, 400));
      return lines.join('\n') || 'No role matches. Try other words.';
    },
  }),
});

/** If there are too many to list, the first of `roles` are listed. */
export function offerOf(roles: readonly Role[], delegates: readonly string[]): Partial<Equipment> {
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
