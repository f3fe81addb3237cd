import { cpSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { roleFile, startMuster } from '../../support/muster.ts';
import { ask, at, get, outputs } from './support.ts';

const SUPPORT = { '.muster/roles/support.md': roleFile('Support') };
const query = (workspace) => `workspace=${encodeURIComponent(workspace)}`;

/** Every agent searches its documents if it can, and records a finding named after the message that it got. */
async function startStudio(options) {
  const planned = [];
  const script = {
    leader({ tools }) {
      const title = planned.shift();
      const search = tools.includes('search_knowledge') ? [call('search_knowledge', { query: 'key 東京' })] : [];
      return title ? [...search, call('record_finding', { title, evidence: 'Seen.', status: 'confirmed' })] : 'Done.';
    },
  };
  const muster = await startMuster({ script, ...options });
  const of = (role, part, workspace = muster.workspace) => `/roles/${role}/${part}?${query(workspace)}`;
  return {
    muster,
    trust: (...trusted) => ask(muster, 'PATCH', '/settings', { trusted }),
    upload: (role, name, workspace) =>
      ask(muster, 'POST', `${of(role, 'knowledge', workspace)}&name=${name}`, `The key of ${name}`),
    remove: (file, workspace = muster.workspace) => ask(muster, 'DELETE', `${at('role', file)}&${query(workspace)}`),
    async save(file, text) {
      const { version } = await get(muster, at('role', file));
      return (await ask(muster, 'PUT', at('role', file), { text, version })).body.file;
    },
    /** Gives what its search found. */
    async work(role, title, workspace) {
      planned.push(title);
      const team = await muster.create({ role, workspace });
      await team.send(title);
      await team.reaches('idle');
      return outputs(team, 'search_knowledge').join();
    },
    async kept(role, workspace) {
      const [documents, findings, { runs }] = await Promise.all(
        ['knowledge', 'findings', 'dashboard'].map((part) => get(muster, of(role, part, workspace))),
      );
      return { documents: documents.map(({ name }) => name), findings: findings.map(({ title }) => title), runs };
    },
  };
}

test("a workspace's role shares nothing with its namesakes, and its deletion leaves theirs alone", async () => {
  const { muster, trust, upload, work, kept, remove } = await startStudio({ files: SUPPORT });
  const other = tempFolder();
  await trust(muster.workspace, other);
  await upload('support', 'a.md');
  await work('support', 'In A');

  const create = async (place) =>
    (await ask(muster, 'POST', `/studio/role?${query(other)}`, { text: roleFile('Support'), place })).body.file;
  await create('user');
  await upload('support', 'user.md', other);
  await work('support', "The user's", other);
  const file = await create('workspace');
  expect(await kept('support', other)).toEqual({ documents: [], findings: [], runs: 0 });
  await upload('support', 'b.md', other);
  expect(await work('support', 'In B', other)).toBe('[b.md, line 1]\nThe key of b.md');
  expect(await kept('support', other)).toEqual({ documents: ['b.md'], findings: ['In B'], runs: 1 });

  await remove(file, other);
  expect(await kept('support')).toEqual({ documents: ['a.md'], findings: ['In A'], runs: 1 });
  expect(await kept('support', other)).toEqual({ documents: ['user.md'], findings: ["The user's"], runs: 1 });
  expect(readdirSync(join(muster.data, 'knowledge'))).toHaveLength(2);
});

test('documents and history follow a rename, in the studio or outside it, and do not pass to the old name', async () => {
  const { muster, upload, work, kept, save } = await startStudio();
  const { file } = (await ask(muster, 'POST', '/studio/role', { text: roleFile('Scout') })).body;
  await upload('scout', 'a.md');
  await work('scout', 'First');
  const all = { documents: ['a.md'], findings: ['First'], runs: 1 };

  await save(file, roleFile('Ranger'));
  expect(await kept('ranger')).toEqual(all);
  const moved = join(muster.data, 'roles/ranger.md');
  renameSync(file, moved);
  expect(await kept('ranger')).toEqual(all);
  writeFileSync(moved, roleFile('Warden'));
  writeFileSync(join(muster.data, 'roles/another.md'), roleFile('Scout'));
  await muster.restart();
  expect(await kept('scout')).toEqual({ documents: [], findings: [], runs: 0 });
  expect(await kept('warden')).toEqual(all);
  expect(await work('warden', 'Second')).toContain('The key of a.md');
});

test("a copy of a preset takes over the preset's documents and history, and hands them back", async () => {
  const { muster, upload, work, kept, save, remove } = await startStudio();
  await upload('researcher', 'a.md');
  await work('researcher', 'As preset');
  const { file } = (await get(muster, '/roles')).roles.find(({ id }) => id === 'researcher');
  const copy = await save(file, roleFile('Researcher'));
  expect(await work('researcher', 'As copy')).toContain('The key of a.md');
  await remove(copy);
  expect(await kept('researcher')).toEqual({ documents: ['a.md'], findings: ['As preset', 'As copy'], runs: 2 });
});

test('documents and history that were kept by id alone go to the roles that had them', async () => {
  const { muster, trust, work, kept, save, remove } = await startStudio({
    files: SUPPORT,
    env: { MUSTER_DATABASE_URL: undefined },
  });
  const [second, stranger] = [tempFolder(SUPPORT), tempFolder(SUPPORT)];
  await trust(muster.workspace, second);
  await muster.kill('SIGTERM');
  // The release before roles had keys wrote this data folder.
  cpSync(new URL('../../fixtures/knowledge-by-id', import.meta.url), muster.data, { recursive: true });
  await muster.start();

  await save(join(muster.data, 'roles/scout.md'), roleFile('Ranger'));
  expect(await kept('ranger')).toEqual({ documents: ['map.md', '东京.txt'], findings: ['Found before'], runs: 1 });
  expect(await work('ranger', 'Now')).toMatch(/^(?=.*in the shed)(?=.*本社は東京)/s);

  expect((await kept('support', stranger)).documents).toEqual([]);
  expect((await kept('support', second)).documents).toEqual(['refunds.md']);
  await remove(join(second, '.muster/roles/support.md'), second);
  expect(await work('support', 'Still')).toContain('the receipt');

  const unknown = tempFolder({ '.muster/roles/faraway.md': roleFile('Faraway') });
  expect((await kept('faraway', unknown)).documents).toEqual(['notes.md']);
  expect(readdirSync(join(muster.data, 'knowledge'))).toHaveLength(3);
});

test("a workspace's own role keeps its documents when the folder is moved, and a new project in its place gets none", async () => {
  const { trust, upload, kept } = await startStudio();
  const parent = tempFolder();
  const [before, after] = [join(parent, 'before'), join(parent, 'after')];
  const create = () => cpSync(tempFolder(SUPPORT), before, { recursive: true });
  create();
  await trust(before);
  await upload('support', 'a.md', before);
  renameSync(before, after);
  await trust(before, after);
  expect((await kept('support', after)).documents).toEqual(['a.md']);
  create();
  expect((await kept('support', before)).documents).toEqual([]);
});
