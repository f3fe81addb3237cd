import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { TEAM_CHECKOUT } from '../../../server/team/tool.ts';
import { writeFiles } from '../../support/folders.ts';
import { assign, call, gate } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import {
  COMMIT,
  contents,
  driving,
  edit,
  read,
  run,
  sh,
  startDoing,
  write,
} from '../../workspace/checkpoints/support.ts';
import { PULL_REQUEST, routesOf, userWithGh, withRemote } from './support.ts';

beforeEach((context) => {
  needs(context, 'git');
  needs(context, 'bwrap', 'sandbox-exec');
});

const LINES = 'one\n2\n3\n4\n5\n6\nseven\n';
const filesOf = (folder) => Object.entries(contents(folder)).filter(([path]) => !path.startsWith('.git/'));
const lastOutput = (team) => team.all('tool.finished').at(-1).output;

async function onBranch(jobs, { files = { 'a.txt': LINES }, inGit = true, ...options } = {}) {
  const user = userWithGh();
  const started = await startDoing(jobs, { permissions: 'workspace', files, env: user.env, ...options });
  const remote = inGit && withRemote(started.workspace);
  const team = await started.create({ branch: true });
  return { ...started, ...user, ...routesOf(started.muster, team), team, remote };
}

test('an attached file that was never committed reaches the branch as a copy, which is no change', async () => {
  const jobs = {};
  const { team, workspace, muster } = await onBranch(jobs);
  const copy = `${muster.data}/attachments/${team.conversation}/spec.md`;
  jobs.look = call('read_file', { path: copy });
  writeFiles(workspace, { 'docs/spec.md': 'Add tax', '.env': 'PIN=1' });
  const send = (...attachments) => team.request('send', { text: 'Please look', attachments });
  await expect(send('.env')).rejects.toThrow('may hold credentials');
  await expect(send('none.md')).rejects.toThrow('There is no file none.md');
  await send('a.txt', 'docs/spec.md');
  expect(await team.event('tool.finished')).toMatchObject({ output: 'Add tax' });
  expect(team.all('message.queued', { kind: 'user' })).toMatchObject([{ attachments: ['a.txt', copy] }]);
  expect((await team.changes()).files).toEqual([]);
});

test('a branch starts from the last commit, and its pull request holds nothing that the user had not committed', async () => {
  const { team, workspace, remote, get, post, ghCall } = await onBranch(
    {
      look: run('cat a.txt gone.txt node_modules/dep.js; git status -s; ls'),
      work: [edit('a.txt', 'seven', 'SEVEN'), run('echo new > "-é [1].txt"; rm gone.txt; echo PIN=1 > prod.env.key')],
    },
    { files: { 'a.txt': LINES, 'gone.txt': 'here\n', '.gitignore': 'node_modules\n', 'node_modules/dep.js': 'dep\n' } },
  );
  writeFiles(workspace, { 'a.txt': LINES.replace('one', 'mine'), 'notes.txt': 'private', 'staged.txt': 'private' });
  sh(workspace, 'git add staged.txt; rm gone.txt');
  const before = [filesOf(workspace), sh(workspace, 'git status -sb')];

  expect([await get('branch'), (await team.changes()).files]).toEqual([{}, []]);
  await team.say('Please look');
  expect(lastOutput(team)).toContain(`${LINES}here\ndep\na.txt\ngone.txt\nnode_modules`);
  expect(await get('shipping')).toMatchObject({ unapplied: 0, git: { uncommitted: [], unpushed: 0 } });
  await team.say('Please work');
  const { name } = await get('branch');
  expect(name).toMatch(/^muster-please-look-\w{6}$/);
  expect((await get('shipping')).git).toMatchObject({ message: 'Please look', base: 'main', remote: 'origin' });

  const { git } = await post('commit', { message: 'Shout $(seven)' });
  expect(git).toMatchObject({ uncommitted: [{ path: 'prod.env.key', sensitive: true }], unpushed: 1, pushed: false });
  expect(sh(workspace, `git log --format='%an: %s' main..${name}`)).toBe('The User: Shout $(seven)\n');
  const opened = await post('pull-request', { title: '--web', body: 'Why.', base: 'main' });
  expect(opened.git).toMatchObject({ unpushed: 0, pushed: true, pullRequest: PULL_REQUEST });
  expect(ghCall()).toBe(
    `pr\ncreate\n--repo=${remote}\n--head=${name}\n--title=--web\n--body-file=-\n--base=main\nWhy.`,
  );
  expect((await post('pull-request', { title: 'Again' })).git.pullRequest).toBe(PULL_REQUEST);
  const pushed = sh(remote, `git -c core.quotepath=false diff --name-status main ${name}; git show ${name}:a.txt`);
  expect(pushed).toBe(`A\t-é [1].txt\nM\ta.txt\nD\tgone.txt\n${LINES.replace('seven', 'SEVEN')}`);
  expect([filesOf(workspace), sh(workspace, 'git status -sb')]).toEqual(before);
});

test('applying keeps what the user changed, and a second time brings only what is new', async () => {
  const { team, workspace, get, post } = await onBranch({
    work: [edit('a.txt', 'seven', 'SEVEN'), write('b.txt', 'b\n')],
    more: edit('a.txt', '4', 'four'),
  });
  await team.say('Please work');
  writeFiles(workspace, { 'a.txt': LINES.replace('one', 'mine') });
  expect(await post('apply')).toEqual({ written: ['a.txt', 'b.txt'], conflicts: [], problems: [], notes: [] });
  expect(read(workspace, 'a.txt')).toBe('mine\n2\n3\n4\n5\n6\nSEVEN\n');
  expect((await get('shipping')).unapplied).toBe(0);

  writeFiles(workspace, { 'a.txt': 'mine\n2\n3\n4\n5\n6\nmine too\n' });
  await team.say('Please more');
  await post('revert', { path: 'b.txt' });
  await post('apply');
  expect([read(workspace, 'a.txt'), read(workspace, 'b.txt')]).toEqual(['mine\n2\n3\nfour\n5\n6\nmine too\n', null]);
});

test('a conflict changes nothing until it is handed over, and markers reach neither a commit nor the workspace', async () => {
  const { team, workspace, post } = await onBranch({
    work: [edit('a.txt', 'one', 'theirs'), write('b.txt', 'b\n')],
    look: run('cat a.txt'),
    settle: run(`sed -i '/^[<=>]/d' a.txt`),
  });
  await team.say('Please work');
  writeFiles(workspace, { 'a.txt': LINES.replace('one', 'mine') });
  const before = filesOf(workspace);
  expect(await post('apply')).toMatchObject({ written: [], conflicts: ['a.txt'] });
  await team.say('Please look');
  expect(lastOutput(team)).toContain(LINES.replace('one', 'theirs'));

  await post('apply', { handOver: true });
  await team.event('message.delivered', { message: 'M3' });
  expect(team.all('message.queued').at(-1).text).toContain('a.txt: the project has changed it meanwhile');
  expect((await post('apply')).problems).toEqual(['a.txt: it still has conflict markers.']);
  expect((await post('commit', { message: 'Too soon' })).error.message).toBe('There are conflict markers in a.txt.');
  expect(filesOf(workspace)).toEqual(before);

  await team.say('Please settle');
  expect((await post('apply')).written).toEqual(['a.txt', 'b.txt']);
  expect(read(workspace, 'a.txt')).toBe(LINES.replace('one', 'theirs\nmine'));
});

test("an isolated member starts from the branch's work and is merged into it, and a rewind stays on the branch", async () => {
  const { team, workspace, get, model } = await onBranch(
    { work: [edit('a.txt', 'one', 'ONE'), write('b.txt', 'b\n')], apart: assign('Work', { isolated: true }) },
    { script: { Worker_1: [run('cat b.txt; git log --format=%s main; sed -i s/seven/SEVEN/ a.txt'), 'Done.'] } },
  );
  await team.say('Please work');
  const seq = await team.say('Please apart');
  expect(model.requestsOf('Worker_1')[1].last).toContain('b\nCommit');
  expect((await get('diff?path=a.txt&review=true')).authors).toEqual([
    { agent: 'leader', from: 1, to: 1 },
    { agent: 'Worker_1', from: 7, to: 7 },
  ]);
  expect(await team.rewind(seq)).toMatchObject({ restored: ['a.txt'] });
  expect((await team.diff('a.txt')).diff).not.toContain('SEVEN');
  expect(read(workspace, 'a.txt')).toBe(LINES);
});

test("a fork has the branch's commits and files on a branch of its own, and outlasts the original", async () => {
  const { team, muster, workspace, get, post } = await onBranch({
    work: [edit('a.txt', 'one', 'ONE'), write('b.txt', 'b\n')],
    look: run('git branch --show-current; git status -s; echo more >> b.txt'),
  });
  await team.say('Please work');
  await post('commit', { message: 'First', paths: ['a.txt'] });
  const fork = driving(muster, await muster.watch((await team.request('fork')).conversation));
  const forks = routesOf(muster, fork);
  const [{ name: original }, { name }] = [await get('branch'), await forks.get('branch')];
  expect(name).not.toBe(original);
  await fork.say('Please look');
  expect(lastOutput(fork)).toContain(`${name}\n?? b.txt\n`);
  expect((await team.diff('b.txt')).diff).not.toContain('more');
  await team.request('delete');
  await forks.post('commit', { message: 'Second' });
  expect(sh(workspace, `git log --format=%s main..${name}`)).toBe('Second\nFirst\n');
  expect((await forks.post('apply')).written).toEqual(['a.txt', 'b.txt']);
  expect(read(workspace, 'b.txt')).toBe('b\nmore\n');
});

test('a folder that is in no repository can have a branch, which can only be applied', async () => {
  const { team, workspace, get, post } = await onBranch({ work: edit('a.txt', 'one', 'ONE') }, { inGit: false });
  await team.say('Please work');
  expect(await get('shipping')).toEqual({ unapplied: 1 });
  expect((await post('commit', { message: 'No' })).error.message).toContain('is not in a git repository');
  await post('apply');
  expect(read(workspace, 'a.txt')).toContain('ONE');
});

test('deleting a conversation keeps its checkout only if that has work which is nowhere else', async () => {
  const { team, create, muster, env, post, get, workspace } = await onBranch({ work: write('b.txt', 'b\n') });
  const other = await create({ branch: true });
  await Promise.all([team.say('Please work'), other.say('Please work')]);
  const [saved, unsaved] = [(await get('branch')).name, (await routesOf(muster, other).get('branch')).name];
  await post('commit', { message: 'Add b' });
  for (const each of [team, other]) await each.request('delete');
  const kept = join(env.HOME, '.local/state/muster/kept');
  expect(read(join(kept, unsaved), 'b.txt')).toBe('b\n');
  expect(existsSync(join(kept, saved))).toBe(false);
  expect(sh(workspace, `git show ${saved}:b.txt`)).toBe('b\n');
});

test('a push carries the files of Git LFS, although no hook runs', async (context) => {
  needs(context, 'git-lfs');
  const { team, workspace, remote, post, env } = await onBranch(
    { work: write('big.bin', 'large\n') },
    { files: { '.gitattributes': '*.bin filter=lfs -text\n' } },
  );
  sh(workspace, `HOME=${env.HOME} git lfs install --skip-repo; git remote set-url origin file://${remote}`);
  await team.say('Please work');
  await post('commit', { message: 'Add it' });
  const { git } = await post('push');
  expect(sh(remote, `git show ${git.branch}:big.bin`)).toContain('oid sha256:');
  expect(sh(remote, 'cat lfs/objects/*/*/*')).toBe('large\n');
});

const checkoutsOf = (muster) => join(muster.environment.HOME, '.local/state/muster/checkouts');

test('a deleted checkout comes back with its commits and its uncommitted work, and applies only those', async () => {
  const { team, muster, model, workspace, get, post } = await onBranch(
    {
      work: [edit('a.txt', 'one', 'ONE'), write('b.txt', 'b\n')],
      more: [run('echo c > c.txt; rm gone.txt'), edit('a.txt', 'seven', 'SEVEN')],
      look: run('git branch --show-current; git log --format=%s; git status -s; cat node_modules/dep.js'),
    },
    { files: { 'a.txt': LINES, 'gone.txt': 'here\n', '.gitignore': 'node_modules\n', 'node_modules/dep.js': 'dep\n' } },
  );
  await team.say('Please work');
  await post('commit', { message: 'First' });
  const seq = await team.say('Please more');
  const { name } = await get('branch');
  sh(workspace, `echo mine > later.txt; sed -i s/4/four/ a.txt; ${COMMIT}`);
  rmSync(checkoutsOf(muster), { recursive: true });

  await team.say('Please look');
  expect(lastOutput(team)).toContain(`${name}\nFirst\nCommit\n M a.txt\n D gone.txt\n?? c.txt\ndep\n`);
  expect(JSON.stringify(model.requests.at(-1))).toContain('was deleted, and was made again');
  expect((await post('apply')).written.sort()).toEqual(['a.txt', 'b.txt', 'c.txt', 'gone.txt']);
  expect([read(workspace, 'a.txt'), read(workspace, 'later.txt')]).toEqual([
    'ONE\n2\n3\nfour\n5\n6\nSEVEN\n',
    'mine\n',
  ]);

  // Only the copy goes this time, and a rewind is the first to need it.
  rmSync(join(checkoutsOf(muster), team.conversation, TEAM_CHECKOUT, 'work'), { recursive: true });
  expect((await team.rewind(seq)).restored).toEqual(['a.txt', 'c.txt', 'gone.txt']);
  await team.say('Please more');
  await post('commit', { message: 'Second' });
  expect(sh(workspace, `git log --format=%s ${name}`)).toBe('Second\nFirst\nCommit\n');
});

test("a checkout that is deleted in mid-turn comes back too, but not over the user's newer files", async () => {
  const deleted = gate();
  const { team, muster, workspace, post } = await onBranch(
    {
      work: [edit('a.txt', 'one', 'ONE'), write('b.txt', 'b\n')],
      look: [{ text: 'Looking.', until: deleted }, run('cat b.txt')],
    },
    { inGit: false },
  );
  await team.say('Please work');
  await team.begin('Please look');
  await team.until(() => JSON.stringify(team.frames).includes('Looking.'));
  writeFiles(workspace, { 'a.txt': 'mine\n' });
  rmSync(checkoutsOf(muster), { recursive: true });
  deleted.open();
  const { output } = await team.event('tool.finished', { tool: 'run_command' });
  expect(output).toMatch(/not run.*made again.*the team's changes to a\.txt\./);
  expect((await post('apply')).written).toEqual(['b.txt']);
  expect(read(workspace, 'a.txt')).toBe('mine\n');
});

test('a project that has gone is named, and the work goes on when it is back', async () => {
  const { team, workspace, get } = await onBranch({ work: write('new.txt', 'kept'), look: run('cat new.txt') });
  await team.say('Please work');
  renameSync(workspace, `${workspace}-away`);
  await team.say('Please look');
  renameSync(`${workspace}-away`, workspace);
  expect(lastOutput(team)).toContain(`${workspace} has been moved, renamed or deleted`);
  await team.say('Please look');
  expect(lastOutput(team)).toContain('kept');

  await team.request('rename', { title: 'Add a file. Then have an engineer look at it.' });
  expect((await get('shipping')).git.message).toBe('Add a file');
  await team.request('rename', { title: 'Add a file and '.repeat(6) });
  expect((await get('shipping')).git.message).toBe('Update new.txt');
});
