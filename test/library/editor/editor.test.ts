import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { roleFile, startMuster } from '../../support/muster.ts';
import { ask, at, get } from './support.ts';

const itemOf = async (muster, kind, name) =>
  (await get(muster, `/studio/${kind}`)).items.find((item) => item.name === name);

test('a role is created, edited, duplicated and deleted, and its file is the only truth', async () => {
  const muster = await startMuster();
  const { body: made } = await ask(muster, 'POST', '/studio/role', { text: roleFile('Scout') });
  expect(made).toMatchObject({ file: join(muster.data, 'roles/scout.md'), place: 'user', checked: { name: 'scout' } });
  expect((await ask(muster, 'POST', '/studio/role', { text: roleFile('Scout') })).status).toBe(409);

  const save = (text, version) => ask(muster, 'PUT', at('role', made.file), { text, version });
  const saves = await Promise.all(['A', 'B'].map((end) => save(made.text + end, made.version)));
  expect(saves.map(({ status }) => status).sort()).toEqual([200, 409]);
  const saved = saves.find(({ status }) => status === 200).body;
  expect(readFileSync(made.file, 'utf8')).toBe(saved.text);
  expect((await save('No header', saved.version)).status).toBe(400);

  writeFileSync(made.file, `\uFEFF${roleFile('Scout', 'tone: dry').replaceAll('\n', '\r\n')}`);
  expect((await save(made.text, saved.version)).body.error.message).toContain('has changed since it was read');

  const duplicate = { file: made.file, name: '侦察: 二', place: 'workspace' };
  const { body: copy } = await ask(muster, 'POST', '/studio/role/duplicate', duplicate);
  expect(dirname(copy.file)).toBe(join(muster.workspace, '.muster/roles'));
  expect(copy.text).toContain('tone: dry');
  expect((await get(muster, '/roles')).roles.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['Scout', '侦察: 二']),
  );

  await ask(muster, 'DELETE', at('role', made.file));
  expect(existsSync(made.file)).toBe(false);
  expect(await itemOf(muster, 'role', 'scout')).toBeUndefined();
});

test('a faulty file is explained, and can be opened and mended', async () => {
  const muster = await startMuster({ files: { '.muster/roles/bad.md': 'Only words' } });
  const check = async (text) => (await ask(muster, 'POST', '/studio/role/check', { text })).body;
  expect(await check('Only words')).toEqual({ ok: false, fault: expect.stringContaining('no front matter') });
  expect((await check(roleFile('A', 'delegates: nobody'))).notices).toContain('There is no such role: nobody');

  const [{ file }] = (await get(muster, '/studio/role')).refused;
  const { version, checked } = await get(muster, at('role', file));
  expect(checked.ok).toBe(false);
  await ask(muster, 'PUT', at('role', file), { text: roleFile('Good'), version });
  expect(await itemOf(muster, 'role', 'good')).toMatchObject({ file, place: 'workspace' });
});

test("saving a built-in role or another tool's makes a copy that shadows it", async () => {
  const muster = await startMuster({
    files: { '.claude/agents/guest.md': '---\ndescription: Visits.\n---\nHello.\n' },
  });
  for (const [name, place] of [
    ['team-leader', 'user'],
    ['guest', 'workspace'],
  ]) {
    const { file } = await itemOf(muster, 'role', name);
    const { text, version } = await get(muster, at('role', file));
    expect((await ask(muster, 'DELETE', at('role', file))).status).toBe(403);
    const { body: copy } = await ask(muster, 'PUT', at('role', file), { text: `${text}More.`, version });
    expect(await itemOf(muster, 'role', name)).toMatchObject({ file: copy.file, place });
    expect(readFileSync(file, 'utf8')).toBe(text);
    await ask(muster, 'DELETE', at('role', copy.file));
    expect((await itemOf(muster, 'role', name)).file).toBe(file);
  }
});

test('a copy that cannot shadow its original says so', async () => {
  const muster = await startMuster();
  const { file, text, version } = await get(muster, at('role', join(muster.roleFolder, 'worker.md')));
  const { body } = await ask(muster, 'PUT', at('role', file), { text, version });
  expect(body.checked.notices).toContain(`This file is not in effect: ${file} shadows it`);
});

test('no name, path or link leads outside the two folders', async () => {
  const outside = tempFolder({ 'notes.md': 'Private' });
  const muster = await startMuster({ files: { 'README.md': 'Hello', '.muster/keep': '' } });
  symlinkSync(outside, join(muster.workspace, '.muster/roles'));
  mkdirSync(join(muster.data, 'roles'));
  const create = (text, place) => ask(muster, 'POST', '/studio/role', { text, place });
  expect((await create('---\nid: ../escape\ndescription: x\n---\nx')).status).toBe(400);
  expect((await create(roleFile('Scout'), 'workspace')).status).toBe(403);

  for (const file of [
    join(outside, 'notes.md'),
    join(muster.workspace, '.muster/roles/notes.md'),
    `${muster.data}/roles/../../${muster.workspace.split('/').at(-1)}/README.md`,
    join(muster.data, 'muster.db'),
    `${muster.data}/roles/\0.md`,
  ]) {
    expect((await ask(muster, 'GET', at('role', file))).status).toBe(404);
    expect((await ask(muster, 'PUT', at('role', file), { text: roleFile('A'), version: '' })).status).toBe(404);
    expect((await ask(muster, 'DELETE', at('role', file))).status).toBe(404);
  }
  expect(readdirSync(outside)).toEqual(['notes.md']);
});

test("a skill's other files are copied and deleted with it", async () => {
  const skill = '---\nname: tidy\ndescription: Tidies.\n---\nRun scripts/go.sh\n';
  const files = { '.muster/skills/tidy/SKILL.md': skill, '.muster/skills/tidy/scripts/go.sh': 'echo go' };
  const muster = await startMuster({ files });
  const { file } = await itemOf(muster, 'skill', 'tidy');
  const { body: copy } = await ask(muster, 'POST', '/studio/skill/duplicate', { file, name: 'neat' });
  expect(copy.checked).toEqual({ ok: true, name: 'neat', notices: [] });
  expect(readFileSync(join(muster.data, 'skills/neat/scripts/go.sh'), 'utf8')).toBe('echo go');
  await ask(muster, 'DELETE', at('skill', copy.file));
  expect(readdirSync(join(muster.data, 'skills'))).toEqual([]);
});

test('a built-in workflow is duplicated under a new name', async () => {
  const muster = await startMuster();
  const { file } = await itemOf(muster, 'workflow', 'bug-fix-triage');
  const { body: copy } = await ask(muster, 'POST', '/studio/workflow/duplicate', { file, name: 'my-triage' });
  expect(await itemOf(muster, 'workflow', 'my-triage')).toMatchObject({ file: copy.file, place: 'user' });
});
