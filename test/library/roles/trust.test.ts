import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCatalog } from '../../../server/library/roles/catalog.ts';
import { tempFolder } from '../../support/folders.ts';
import { catalogOf, roleFile } from './support.ts';

const role = (id, from) => roleFile(`id: ${id}\ndescription: ${from}`);
const origins = (roles) => roles.map(({ id, description, untrusted }) => [id.toLowerCase(), description, untrusted]);

test("a workspace's leader and reviewer wait for trust, and its other roles are marked until then", () => {
  let trusted = false;
  const builtIn = ['team-leader', 'goal-reviewer', 'generalist'].map((id) => [`built-in/${id}.md`, role(id, 'preset')]);
  const own = ['Team-Leader', 'GOAL-reviewer', 'generalist', 'tea-reviewer'].map((id) => [
    `workspace/.muster/roles/${id}.md`,
    role(id, 'own'),
  ]);
  const { roles, list } = catalogOf(Object.fromEntries([...builtIn, ...own]), { trusts: () => trusted });
  expect(origins(roles())).toEqual([
    ['generalist', 'own', true],
    ['goal-reviewer', 'preset', undefined],
    ['tea-reviewer', 'own', true],
    ['team-leader', 'preset', undefined],
  ]);
  expect(list().needsTrust.map(({ id }) => id)).toEqual(['GOAL-reviewer', 'team-leader']);
  expect(list().roles[3].notices).toEqual([
    { code: 'needs-trust', message: expect.stringContaining('Team-Leader.md') },
  ]);

  trusted = true;
  expect(roles().map(({ description, untrusted }) => [description, untrusted])).toEqual(
    Array(4).fill(['own', undefined]),
  );
  expect(list().needsTrust).toEqual([]);
});

test("the user's own roles need no trust when the workspace is the home folder", () => {
  const home = tempFolder({
    '.muster/roles/a.md': role('team-leader', 'mine'),
    '.muster/roles/b.md': role('b', 'mine'),
  });
  const folders = { builtIn: tempFolder(), user: join(home, '.muster/roles'), trusted: [] };
  const catalog = createCatalog(folders, { trusts: () => false, knowsModel: () => false });
  expect(origins(catalog.roles(home))).toEqual([
    ['b', 'mine', undefined],
    ['team-leader', 'mine', undefined],
  ]);
  expect(catalog.list(home).needsTrust).toEqual([]);
});

test('the notice of an unknown model follows the library', () => {
  const library = new Set();
  const { list } = catalogOf(
    { 'user/a.md': roleFile('description: Helps.\nmodel: heron') },
    { knowsModel: (name) => library.has(name) },
  );
  expect(list().roles[0].notices).toMatchObject([{ code: 'unknown-model' }]);
  library.add('heron');
  expect(list().roles[0].notices).toEqual([]);
});
