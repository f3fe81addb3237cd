import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { commitAll, git } from '../sandbox/support.ts';
import { HUSKY, role, script, startGuarded, startProject, writing } from './support.ts';

const skill = (name) => `---\nname: ${name}\ndescription: Helps.\n---\nHelp.\n`;

test("branches of the user's that differ in hooks, skills and roles switch whole, with no approval", async (context) => {
  const { workspace, run, commit, roles, get, waiting, text } = await startProject(context);
  git(workspace, 'switch', '-qc', 'other');
  git(workspace, 'rm', '-q', '.muster/roles/scout.md');
  commit({ '.husky/pre-commit': script('other'), '.claude/skills/help/SKILL.md': skill('help') });
  const hasSkill = async () => (await get('skills')).skills.some(({ name }) => name === 'help');

  expect(await run('git checkout -q main && echo Two >> code.txt && git commit -qam fix')).toBe('main\n[Exit code 0.]');
  expect(git(workspace, 'show', '--name-only', '--format=')).toBe('code.txt\n');
  expect([await roles(), await hasSkill(), text('.husky/pre-commit')]).toEqual([
    { scout: 'Works.' },
    false,
    script('main'),
  ]);

  expect(await run('git checkout -q other')).toBe('[Exit code 0.]');
  expect([await roles(), await hasSkill(), text('.husky/pre-commit')]).toEqual([{}, true, script('other')]);
  expect(await run('git checkout -q main && git merge -q --no-edit other')).toBe('[Exit code 0.]');
  expect([await waiting(), git(workspace, 'status', '--porcelain')]).toEqual([[], '']);
});

test("a commit does not make the team's content the user's, whoever checks it out", async (context) => {
  const { workspace, run, commit, roles, waiting, decide } = await startProject(context);
  const plant = writing({ '.muster/roles/planted.md': role('Planted') });
  const change = `${plant} && git rm -q .muster/roles/scout.md && git add -A && git commit -qnm Mine`;
  expect(await run(`git switch -qc team && ${change} && git switch -q main`)).toBe('[Exit code 0.]');
  const both = ['.muster/roles/planted.md', '.muster/roles/scout.md'];

  git(workspace, 'switch', '-q', 'team');
  expect([await roles(), await waiting()]).toEqual([{}, ['.muster/roles/planted.md']]);
  commit({ 'code.txt': 'By the user, on top\n' });
  git(workspace, 'switch', '-q', 'main');
  expect(await waiting()).toEqual([]);
  await run('git switch -q team');
  expect([await roles(), await waiting()]).toEqual([{ scout: 'Works.' }, both]);

  await decide('approve');
  for (const branch of ['main', 'team', 'main']) expect(await run(`git switch -q ${branch}`)).toBe('[Exit code 0.]');

  // Nor may git take away an edit that the user has not committed.
  writeFiles(workspace, { '.muster/roles/scout.md': role('Scout', 'Narrowed.') });
  await run('git checkout -q -- .');
  expect(await roles()).toEqual({ scout: 'Narrowed.' });
});

test('a hook that a command leaves is put back, and approval writes it', async (context) => {
  const { workspace, run, text, changes, waiting, decide } = await startProject(context);
  git(workspace, 'config', 'include.path', '../local.gitconfig');
  const planted = {
    '.husky/pre-commit': script('planted'),
    '.husky/_/post-checkout': script('planted'),
    'local.gitconfig': '[core]\npager = planted\n',
  };
  const output = await run(
    `${writing(planted)} && chmod +x .husky/_/* && git commit -qnam Hook && chmod 111 .husky/_ && chmod 555 .husky`,
  );
  expect(output).toMatch(/Exit code 0.*put back.*\.husky\/pre-commit/s);
  expect(Object.keys(planted).map(text)).toEqual([script('main'), undefined, undefined]);
  expect(await waiting()).toEqual(Object.keys(planted).sort());
  expect((await changes()).every(({ isPutBack, diff }) => isPutBack && diff.includes('planted'))).toBe(true);

  expect(await run('git checkout -- .husky')).toContain('put back');
  await decide('approve', '.husky/pre-commit');
  await decide('discard');
  expect(Object.keys(planted).map(text)).toEqual([script('planted'), undefined, undefined]);
  expect([await waiting(), git(workspace, 'status', '--porcelain')]).toEqual([[], '']);

  // The installation of husky writes what is there already.
  expect(await run(writing(HUSKY))).toBe('[Exit code 0.]');

  // A link in the place of the folder.
  await run(
    `cp -r .husky copy && ${writing({ 'copy/pre-commit': script('linked') })} && rm -r .husky && ln -s copy .husky`,
  );
  expect([text('.husky/pre-commit'), text('.husky/_/pre-commit')]).toEqual([
    script('planted'),
    HUSKY['.husky/_/pre-commit'],
  ]);
});

test("a hook in a nested repository of the user's is put back too, and its branches switch", async (context) => {
  const { workspace, run, text, waiting } = await startGuarded(context);
  await run('true');
  const inner = join(workspace, 'inner');
  writeFiles(inner, { 'hooks/pre-commit': script('main'), '.muster/roles/scout.md': role('Scout') });
  commitAll(inner);
  git(inner, 'switch', '-qc', 'other');
  writeFiles(inner, { 'hooks/pre-commit': script('other') });
  git(inner, 'commit', '-qam', 'Other');
  git(inner, 'config', 'core.hooksPath', 'hooks');

  expect(await run('git -C inner switch -q main')).toBe('[Exit code 0.]');
  expect(await run('echo planted >> inner/hooks/pre-commit')).toContain('put back');
  expect([text('inner/hooks/pre-commit'), await waiting()]).toEqual([script('main'), ['inner/hooks/pre-commit']]);
});

test("the team's stash does not make content the user's, and the user's older hook needs no approval", async (context) => {
  const { run, commit, roles, text, waiting } = await startProject(context);
  commit({ '.husky/pre-commit': script('newer') });
  expect(await run('git revert --no-edit HEAD > /dev/null')).toBe('[Exit code 0.]');
  expect([text('.husky/pre-commit'), await waiting()]).toEqual([script('main'), []]);

  const planted = { '.husky/pre-commit': script('planted'), '.muster/roles/scout.md': role('Scout', 'Changed.') };
  expect(await run(`${writing(planted)} && git stash -q`)).toBe('[Exit code 0.]');
  expect(await run('git switch -q --detach stash')).toContain('put back');
  expect([text('.husky/pre-commit'), await roles()]).toEqual([script('main'), { scout: 'Works.' }]);
});

test("a repository that the team makes has no history of the user's, and its hooks and odd settings wait", async (context) => {
  const { workspace, run, roles, waiting, changes, decide } = await startGuarded(context);
  const make = 'git init -q -b main && git config user.name Bo && git config user.email bo@example.test';
  const branch = `git switch -qc team && ${writing({ '.muster/roles/planted.md': role('Planted') })} && git add -A && git commit -qm Role`;
  const plant = `git config core.pager planted && ${writing({ '.git/hooks/pre-push': script('planted') })}`;
  const output = await run(
    `${make} && git commit -qm First --allow-empty && ${branch} && git switch -q main && ${plant}`,
  );
  expect(output).toContain('Exit code 0.');
  expect(await waiting()).toEqual(['.git/config', '.git/hooks/pre-push']);
  const { diff } = (await changes()).find(({ path }) => path === '.git/config');
  expect(diff.match(/^[+-]\t.*/gm)).toEqual(['+\tpager = planted']);

  await decide('discard');
  expect(git(workspace, 'config', '--local', '--list')).not.toContain('pager');
  expect(git(workspace, 'config', '--local', 'user.name')).toBe('Bo\n');
  await run('git switch -q team');
  expect([await roles(), await waiting()]).toEqual([{}, ['.muster/roles/planted.md']]);
});

test('a hook is put back early in a long command, though not while it is still empty', async (context) => {
  const { run, changes } = await startProject(context);
  const output = await run('(sleep 0.6; echo planted) > .husky/pre-commit; sleep 1.5; cat .husky/pre-commit');
  expect(output).toContain(script('main'));
  expect(await changes()).toMatchObject([{ isPutBack: true, diff: expect.stringContaining('+planted') }]);
});

test("Discard keeps a copy of the user's edits, whether on top of the team's or during a command", async (context) => {
  const { muster, workspace, run, text, changes, decide, inBackground } = await startProject(context);
  const [scout, hook] = ['.muster/roles/scout.md', '.husky/pre-commit'];
  await run(writing({ [scout]: role('Scout', 'Changed.') }));
  const mine = { [scout]: `${role('Scout', 'Changed.')}My line\n`, [hook]: script('mine') };
  writeFiles(workspace, { [scout]: mine[scout] });
  await inBackground('true');
  writeFiles(workspace, { [hook]: mine[hook] });
  await expect.poll(async () => (await changes()).some(({ isPutBack }) => isPutBack)).toBe(true);

  await decide('discard');
  expect([text(scout), text(hook)]).toEqual([role('Scout'), script('main')]);
  const discarded = join(muster.data, 'discarded');
  const copies = join(discarded, readdirSync(discarded)[0], workspace);
  for (const name of [scout, hook]) expect(readFileSync(join(copies, name), 'utf8')).toBe(mine[name]);
});
