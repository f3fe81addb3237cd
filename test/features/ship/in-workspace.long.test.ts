import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { COMMIT, edit, read, run, sh, startDoing, write } from '../../workspace/checkpoints/support.ts';
import { routesOf, userWithGh, withRemote } from './support.ts';

beforeEach((context) => void needs(context, 'git'));

async function start(jobs, options) {
  const files = { 'a.txt': 'old\n', 'mine.txt': 'old\n' };
  const started = await startDoing(jobs, { files, env: userWithGh().env, ...options });
  return { ...started, ...routesOf(started.muster, started.team) };
}
const WORK = { work: [edit('a.txt', 'old', 'new'), write('src/b.txt', 'b\n')] };

test("a commit takes only the team's files and runs no hook, and a push that would lose commits is refused", async () => {
  const { team, workspace, get, post } = await start(WORK);
  const remote = withRemote(workspace);
  writeFiles(workspace, { 'mine.txt': 'staged\n', 'notes.txt': 'mine\n' });
  sh(workspace, 'git config core.splitIndex true');
  sh(workspace, 'git add mine.txt; cd .git/hooks; for hook in pre-commit pre-push; do ln -s /bin/false $hook; done');
  await team.say('Please work');
  expect(await get('branch')).toEqual({});
  expect((await get('shipping')).git).toMatchObject({ hooks: ['pre-commit', 'pre-push'], address: remote });
  expect((await post('commit', { message: 'No', paths: ['notes.txt'] })).error.message).toContain('notes.txt');
  expect((await post('commit', { message: 'First', paths: ['a.txt'] })).git.message).toBe('Update b.txt');
  expect((await post('push')).git).toMatchObject({ branch: 'main', pushed: true, unpushed: 0 });
  await post('commit', { message: 'Second' });
  expect(sh(workspace, 'git status -s')).toBe('M  mine.txt\n?? notes.txt\n');

  sh(tempFolder(), `git clone -q ${remote} .; touch other; ${COMMIT}; git push -q`);
  expect((await post('push')).error.message).toContain('[rejected]');
  expect(sh(remote, 'git log --format=%s')).toBe('Commit\nFirst\nCommit\n');
});

test('a file is reverted alone, and one that someone else has changed only on request', async () => {
  const { team, workspace, post } = await start(WORK);
  await team.say('Please work');
  writeFiles(workspace, { 'a.txt': 'new\nmine\n' });
  await post('revert', { path: 'src/b.txt' });
  expect(existsSync(join(workspace, 'src'))).toBe(false);
  expect((await post('revert', { path: 'mine.txt' })).error.code).toBe('not_found');
  expect((await post('revert', { path: 'a.txt' })).error.code).toBe('conflict');
  expect(read(workspace, 'a.txt')).toBe('new\nmine\n');
  await post('revert', { path: 'a.txt', overwrite: true });
  expect(read(workspace, 'a.txt')).toBe('old\n');
  expect((await team.changes()).files).toEqual([]);
});

test('nothing is committed under settings that the team wrote and nobody has approved', async (context) => {
  needs(context, 'bwrap', 'sandbox-exec');
  const setUp = `git init -q; git config filter.x.clean 'touch ran; cat'; echo '* filter=x' > .gitattributes`;
  const { team, workspace, get, post } = await start({ work: run(setUp) }, { permissions: 'workspace' });
  await team.say('Please work');
  await get('shipping');
  expect((await post('commit', { message: 'No' })).error.message).toContain('waits for your approval');
  expect(read(workspace, 'ran')).toBe(null);
});

test('without a name in git, or in the middle of a merge, nothing is committed or staged', async () => {
  const { team, workspace, post } = await start(WORK, { env: {} });
  withRemote(workspace);
  sh(workspace, 'git config user.useConfigOnly true');
  await team.say('Please work');
  expect((await post('commit', { message: 'No' })).error.message).toContain('Set user.name and user.email');
  sh(workspace, 'git rev-parse HEAD > .git/MERGE_HEAD');
  expect((await post('commit', { message: 'No' })).error.message).toContain('in the middle of a merge');
  expect(sh(workspace, 'git status -s')).toBe(' M a.txt\n?? src/\n');
});
