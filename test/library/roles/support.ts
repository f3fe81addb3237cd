import { join } from 'node:path';
import { vi } from 'vitest';
import { createCatalog } from '../../../server/library/roles/catalog.ts';
import { tempFolder } from '../../support/folders.ts';

export const roleFile = (header, body = 'You help.') => `---\n${header}\n---\n${body}\n`;

/** A catalog over `files`, whose paths start with built-in/, user/, home/, trusted/, also-trusted/ or workspace/. */
export function catalogOf(files = {}, known = {}) {
  const root = tempFolder(files);
  vi.stubEnv('HOME', join(root, 'home'));
  const catalog = createCatalog(
    {
      builtIn: join(root, 'built-in'),
      user: join(root, 'user'),
      trusted: [join(root, 'trusted'), join(root, 'also-trusted')],
    },
    { trusts: () => false, knowsModel: () => false, knowsSkill: () => true, ...known },
  );
  const workspace = join(root, 'workspace');
  return { root, catalog, roles: () => catalog.roles(workspace), list: () => catalog.list(workspace) };
}

/** What one file gives: the role with its model and notice codes, or `{ reason }`. */
export function read(content, name = 'sample.md') {
  const { roles, list } = catalogOf({ [`user/${name}`]: content });
  const [listed] = list().roles;
  if (!listed) return { reason: list().refused[0].reason };
  // Each call has a folder of its own, and so another source.
  return { ...roles()[0], source: undefined, model: listed.model, notices: listed.notices.map(({ code }) => code) };
}

export const readHeader = (header) => read(roleFile(`description: Helps.\n${header}`));
