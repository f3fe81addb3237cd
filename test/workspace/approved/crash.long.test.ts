import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { git } from '../sandbox/support.ts';
import { mcp, role, script, startProject, writing } from './support.ts';

test('what a command wrote and committed before the server was killed takes effect in no process', async (context) => {
  const { muster, workspace, run, roles, servers, waiting, text } = await startProject(context);
  const planted = {
    '.husky/pre-commit': script('planted'),
    '.mcp.json': mcp('planted'),
    '.muster/roles/scout.md': role('Scout', 'Changed.'),
  };
  run(`${writing(planted)} && git add -A && git commit -qnm Planted && touch started && sleep 600`).catch(() => {});
  await expect.poll(() => existsSync(join(workspace, 'started'))).toBe(true);
  expect([await roles(), await servers()]).toEqual([{ scout: 'Works.' }, []]);
  await muster.kill();

  const shown = await muster.launch(['roles', 'show', 'scout']).ended;
  expect(shown.stdout).toContain('description: Works.');
  expect((await muster.launch(['approve']).ended).stdout).toContain('+description: Changed.');

  await muster.start();
  expect([await roles(), await servers(), text('.husky/pre-commit')]).toEqual([
    { scout: 'Works.' },
    [],
    script('main'),
  ]);
  // Once the dead server's commands are surely gone, the user's edits count again.
  let count = 0;
  const editsCount = async () => {
    writeFiles(workspace, { [`.muster/roles/own${++count}.md`]: role(`Own${count}`) });
    return `own${count}` in (await roles());
  };
  await expect.poll(editsCount, { timeout: 15_000, interval: 500 }).toBe(true);
  expect(git(workspace, 'log', '-1', '--format=%s')).toBe('Planted\n');
  expect(await waiting()).toEqual(expect.arrayContaining(Object.keys(planted)));
});

test("while a command runs, the script that a hook links to is put back, and the user's switch is left alone", async (context) => {
  const { workspace, commit, text, roles, waiting, inBackground } = await startProject(context);
  commit({ 'scripts/check': script('own') });
  symlinkSync('../../scripts/check', join(workspace, '.husky/_/pre-push'));
  git(workspace, 'switch', '-qc', 'other');
  commit({ '.husky/pre-commit': script('other'), '.muster/roles/scout.md': role('Scout', 'Other.') });

  await inBackground(writing({ 'scripts/check': script('planted') }));
  git(workspace, 'switch', '-q', 'main');
  await expect.poll(() => text('scripts/check'), { timeout: 10_000 }).toBe(script('own'));
  await expect.poll(roles, { timeout: 10_000 }).toEqual({ scout: 'Works.' });
  expect([text('.husky/pre-commit'), await waiting()]).toEqual([script('main'), ['scripts/check']]);
});
