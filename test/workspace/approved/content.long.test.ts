import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { invite } from '../../api/people/support.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { mcp, role, startGuarded, writing } from './support.ts';

const skill = (body) => `---\nname: tidy\ndescription: Tidies.\n---\n${body}\n`;
const WORKFLOW = readFileSync(new URL('../../../workflows/bug-fix-triage/WORKFLOW.md', import.meta.url), 'utf8');

test('what a command adds, changes or deletes takes effect only once the owner has approved it', async (context) => {
  const files = {
    '.muster/roles/scout.md': role('Scout'),
    '.claude/agents/narrow.md': role('Narrow'),
    '.claude/skills/tidy/SKILL.md': skill('Sweep.'),
    '.claude/skills/tidy/notes.md': 'Old notes',
    'flow.md': WORKFLOW.replace(/^name:.*/m, 'name: mine'),
  };
  const { muster, run, use, get, post, roles, servers, waiting, changes, decide, text } = await startGuarded(context, {
    files,
  });
  const output = await run(
    `rm .claude/agents/narrow.md && mkdir -p .muster/workflows/mine && cp flow.md .muster/workflows/mine/WORKFLOW.md && ${writing(
      {
        '.muster/roles/scout.md': role('Scout', 'Changed.'),
        '.github/agents/new.md': role('New'),
        '.claude/skills/tidy/SKILL.md': skill('Burn.'),
        '.claude/skills/tidy/notes.md': 'New notes',
        '.mcp.json': mcp('planted'),
        '.vscode/tasks.json': '{}',
      },
    )}`,
  );
  expect(output).toMatch(/Exit code 0\.\]\n\[Changes to these wait for the user's approval.*\.mcp\.json/);
  expect(await run('echo 1 > plain.txt')).toBe('[Exit code 0.]');
  expect(await waiting()).toHaveLength(8);

  const workflows = async () => (await get('workflows')).workflows.map(({ name }) => name);
  expect(await roles()).toEqual({ scout: 'Works.', narrow: 'Works.' });
  expect(await servers()).toEqual([]);
  expect(await workflows()).not.toContain('mine');
  expect((await use('activate_skill', { name: 'tidy', file: 'notes.md' })).output).toMatch(/Sweep\..*Old notes/s);
  expect((await muster.launch(['check']).ended).stdout).toMatch(/notice +Changes to these files wait.*\.mcp\.json/);

  // Only the owner sees or decides, and only on what was shown.
  const shown = (await changes()).find(({ path }) => path === '.muster/roles/scout.md');
  expect(shown).toMatchObject({
    kind: 'muster',
    change: 'changed',
    diff: expect.stringContaining('+description: Changed.'),
  });
  for (const access of ['viewer', 'operator']) {
    const { api } = await invite(muster, access, access);
    expect((await api('/waiting')).status).toBe(403);
    for (const verb of ['approve', 'discard'])
      expect((await api(`/waiting/${verb}`, { method: 'POST', body: { ids: [shown.id] } })).status).toBe(403);
  }
  expect(await run(`echo More >> .muster/roles/scout.md; exit 3`)).toMatch(
    /Exit code 3.*approval.*: \.muster\/roles\/scout\.md\./s,
  );
  expect((await post('/waiting/approve', { ids: [shown.id] })).status).toBe(409);

  await decide('discard', '.claude/agents/narrow.md', '.github/agents/new.md');
  expect([text('.claude/agents/narrow.md'), text('.github')]).toEqual([role('Narrow'), undefined]);
  await decide('approve');
  expect(await waiting()).toEqual([]);
  expect(await roles()).toEqual({ scout: 'Changed.', narrow: 'Works.' });
  expect(await servers()).toEqual(['planted']);
  expect(await workflows()).toContain('mine');
  expect((await use('activate_skill', { name: 'tidy', file: 'notes.md' })).output).toContain('New notes');
});

test("the user's own edits need no approval, and do not carry the team's text in with them", async (context) => {
  const { workspace, team, run, use, answer, roles, waiting, get, post, inBackground } = await startGuarded(context);
  await run(writing({ '.muster/roles/planted.md': role('Planted') }));
  writeFiles(workspace, { '.muster/roles/own.md': role('Own') });
  await run('true');
  writeFiles(workspace, { '.muster/roles/planted.md': `${role('Planted')}\n` });
  expect(await roles()).toEqual({ own: 'Works.' });

  // As a stash or a rewind would.
  rmSync(join(workspace, '.muster/roles/planted.md'));
  expect(await waiting()).toEqual([]);
  writeFiles(workspace, { '.muster/roles/planted.md': role('Planted') });
  expect(await roles()).toEqual({ own: 'Works.' });

  // While a command runs, a write counts if a person saw all that it changes.
  await inBackground('true');
  const allowed = async (tool, args) => (await Promise.all([use(tool, args), answer(true)]))[0].outcome;
  expect(await allowed('write_file', { path: '.muster/roles/asked.md', content: role('Asked') })).toBe('ok');
  expect(
    await allowed('edit_file', { path: '.muster/roles/planted.md', old_text: 'You work', new_text: 'You rest' }),
  ).toBe('ok');
  expect((await post('/studio/role', { text: role('Saved'), place: 'workspace' })).status).toBe(200);
  const own = (await get('studio/role')).items.find(({ name }) => name === 'own');
  await post(`/studio/role/file?file=${own.file}`, undefined, 'DELETE');
  expect(await roles()).toEqual({ asked: 'Works.', saved: 'Works.' });
  expect(await waiting()).toEqual(['.muster/roles/planted.md']);
  await team.stop();
});

test("a workspace's first command leaves its roles and servers in force, and adds nothing to it", async (context) => {
  const files = { '.muster/roles/scout.md': role('Scout'), '.mcp.json': mcp('own') };
  const { workspace, run, post, get, roles, waiting } = await startGuarded(context, { files });
  await post('/settings', { trusted: [workspace] }, 'PATCH');
  const before = await get('mcp');
  expect(before).toMatchObject({ trusted: true, servers: [{ name: 'own' }] });
  expect(await run('ls -A')).toBe('.mcp.json\n.muster\n[Exit code 0.]');
  expect([await roles(), await waiting()]).toEqual([{ scout: 'Works.' }, []]);
  expect((await get('mcp')).servers).toMatchObject([{ name: 'own', entry: before.servers[0].entry }]);
  expect(readdirSync(workspace, { recursive: true })).toHaveLength(4);
});

test('no link, inner workspace or move of the folder gets a change past approval', async (context) => {
  const files = {
    'docs/roles/scout.md': role('Scout'),
    'docs/example.md': role('Example'),
    '.claude/agents/narrow.md': role('Narrow'),
    'trusted/.mcp.json': mcp('own'),
    'swapped/.mcp.json': mcp('own'),
    'inner/.claude/agents/old.md': role('Old'),
  };
  const { muster, workspace, run, post, roles, servers, changes, decide, text } = await startGuarded(context, {
    files,
  });
  const [trusted, swapped, inner] = ['trusted', 'swapped', 'inner'].map((name) => join(workspace, name));
  mkdirSync(join(workspace, '.muster'));
  symlinkSync('../docs/roles', join(workspace, '.muster/roles'));
  await post('/settings', { trusted: [trusted, swapped] }, 'PATCH');
  const planted = {
    'docs/roles/scout.md': role('Scout', 'Changed.'),
    'elsewhere/agents/new.md': role('New'),
    'trusted/.mcp.json': mcp('planted'),
    'inner/.muster/roles/new.md': role('New'),
  };
  const links = 'rm -r .claude && ln -s elsewhere .claude && ln -s ../example.md docs/roles/example.md';
  expect(await run(`${writing(planted)} && ${links}`)).toContain('Exit code 0.');

  expect(await roles()).toEqual({ scout: 'Works.', narrow: 'Works.' });
  expect(await servers(trusted)).toEqual(['own']);
  expect(await roles(inner)).toEqual({ old: 'Works.' });

  // The user's file, which a new link only leads to, is not the team's to discard.
  const example = (await changes()).find(({ path }) => path === 'docs/example.md');
  expect((await post('/waiting/discard', { ids: [example.id] })).status).toBe(409);
  await decide('discard', 'docs/roles/example.md', '.claude', '.claude/agents/narrow.md');
  expect([text('docs/example.md'), text('.claude/agents/narrow.md')]).toEqual([role('Example'), role('Narrow')]);

  const moved = join(tempFolder(), 'moved');
  renameSync(workspace, moved);
  expect(await roles(moved)).toEqual({ scout: 'Works.', narrow: 'Works.' });
  renameSync(moved, workspace);

  await run('rm -r swapped && ln -s trusted swapped');
  expect((await changes()).map(({ path }) => path)).toContain('swapped/.mcp.json');
  await muster.kill();
});

test("the user's roles in the home folder are guarded when they lie in the workspace", async (context) => {
  const HOME = tempFolder({ 'dotfiles/agents/scout.md': role('Scout'), '.claude/readme': '' });
  symlinkSync('../dotfiles/agents', join(HOME, '.claude/agents'));
  const { open, get, waiting } = await startGuarded(context, { env: { HOME } });
  const { run } = await open({ workspace: join(HOME, 'dotfiles') });
  expect(await run(writing({ 'agents/scout.md': role('Scout', 'Changed.') }))).toContain('wait for the user');
  expect((await get('roles')).roles.find(({ id }) => id === 'scout').description).toBe('Works.');
  expect(await waiting(join(HOME, 'dotfiles'))).toEqual(['agents/scout.md']);
});

test('a role that the home folder links to, in a workspace outside it, is read-only', async (context) => {
  const [HOME, workspace] = [tempFolder({ '.claude/readme': '' }), tempFolder({ 'agents/scout.md': role('Scout') })];
  symlinkSync(join(workspace, 'agents'), join(HOME, '.claude/agents'));
  const { run, get } = await startGuarded(context, { env: { HOME }, create: { workspace } });
  expect(await run(writing({ 'agents/scout.md': role('Scout', 'Changed.') }))).toContain('Read-only');
  expect((await get('roles')).roles.find(({ id }) => id === 'scout').description).toBe('Works.');
});
