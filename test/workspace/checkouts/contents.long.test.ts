// What a checkout has of the files that git does not track.
import { readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { hang } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { read, run, sh, startDoing } from '../checkpoints/support.ts';
import { checkoutsIn, INIT, isolated, resultOf, startIsolating } from './support.ts';

beforeEach((context) => void [needs(context, 'git'), needs(context, 'bwrap')]);

const MEGABYTE = 2 ** 20;

/** A final reply that first measures all that Muster has stored, as `used.bytes`. */
function measuring({ environment, data, workspace }) {
  const used = {};
  const reply = () => {
    used.bytes = Number.parseInt(sh(environment.HOME, `du -sbc . ${data} ${workspace}/.git | tail -1`), 10);
    return 'Done.';
  };
  return [used, reply];
}

test('an untracked file of some size is stored once, and only packages that were really added are called dropped', async () => {
  const manifest = 'node_modules/old/package.json';
  const files = { '.gitignore': 'node_modules\nvendor\n', [manifest]: '{"version": "1.0.0"}', 'vendor/x': '' };
  const { isolate, workspace, muster } = await startIsolating({ files });
  sh(workspace, `${INIT}; head -c ${12 * MEGABYTE} /dev/urandom > large`);
  const [used, measure] = measuring(muster);
  const { remark } = await isolate({}, [
    run('touch b; git add -A; git commit -qm All; echo more >> large'),
    run('mkdir node_modules/.cache; touch node_modules/.modules.yaml'),
    measure,
  ]);
  expect(used.bytes).toBeLessThan(18 * MEGABYTE);
  expect(remark).toMatch(/^Merged into the project: large, b\. Its commits[^.]+\.$/);
  expect(statSync(join(workspace, 'large')).size).toBe(12 * MEGABYTE + 5);

  const usersEdit = () => {
    truncateSync(join(workspace, 'large'), 1);
    return 'Done.';
  };
  const upgrade = run(`sed -i s/1.0.0/2.0.0/ ${manifest}; echo again >> large`);
  const second = await isolate({}, [upgrade, usersEdit, run('mv large.muster-conflict large')]);
  expect(second.team.all('result.returned')[0].reason).toContain('large: the project has changed it meanwhile');
  expect(second.remark).toMatch(/install them in the project: node_modules\/old@2\.0\.0\.$/);
  expect(read(workspace, manifest)).toContain('1.0.0');
});

test("what a member does to its copies of ignored files leaves the user's alone", async () => {
  const files = { '.gitignore': '*.db\ntarget\n', 'changed.db': 'mine\n', 'removed.db': 'mine\n', 'read.db': 'mine\n' };
  const { isolate, workspace } = await startIsolating({ files });
  sh(workspace, INIT);
  const { remark } = await isolate({}, [
    run('cat read.db >> changed.db; rm removed.db; mkdir target; touch target/CACHEDIR.TAG'),
  ]);
  expect(remark).toMatch(/^There was nothing to merge\. Ignored.* kept in \S+: changed\.db\.$/);
  expect(sh(workspace, 'cat changed.db removed.db')).toBe('mine\nmine\n');
});

test('a file that is too large to merge takes no room, and commands can read it but not change it', async () => {
  const { isolate, workspace, muster } = await startIsolating({ files: { a: '' } });
  sh(workspace, `${INIT}; echo start > data; truncate -s 191M data`);
  const [used, measure] = measuring(muster);
  const { outputs, remark, team } = await isolate({}, [
    run('head -1 data; git status -s'),
    run('echo short > data'),
    run('mv data moved'),
    measure,
    run('mv moved data'),
  ]);
  expect(outputs[0]).toBe('start\n[Exit code 0.]');
  expect(outputs[1]).toContain('Read-only file system');
  expect(used.bytes).toBeLessThan(10 * MEGABYTE);
  expect(team.all('result.returned')[0].reason).toContain('moved: it is a link to a large file');
  expect(remark).toBe('There was nothing to merge.');
  expect(statSync(join(workspace, 'data')).size).toBe(191 * MEGABYTE);
});

test('such a file is copied for a command that has no sandbox, and kept only if it changed', async () => {
  const { isolate, workspace } = await startIsolating({ files: { a: '' } });
  sh(workspace, `${INIT}; echo start > data; truncate -s 101M data`);
  const reading = await isolate({ permissions: 'unrestricted' }, [run('head -1 data; git status -s')]);
  expect([reading.outputs[0], reading.remark]).toEqual(['start\n[Exit code 0.]', 'There was nothing to merge.']);

  const { remark } = await isolate({ permissions: 'unrestricted' }, [run('echo short > data')]);
  expect(read(/kept in (\S+): data\./.exec(remark)[1], 'data')).toBe('short\n');
  expect(statSync(join(workspace, 'data')).size).toBe(101 * MEGABYTE);
});

test("the user's secrets are neither replaced by a member's nor shown to it in a conflict", async () => {
  const { isolate, workspace } = await startIsolating({ files: { '.env': 'PIN=4242\n' } });
  const usersEdit = () => {
    writeFiles(workspace, { '.env.local': 'PIN=4343\n' });
    return 'Done.';
  };
  const { outputs, remark, team } = await isolate({ permissions: 'unrestricted' }, [
    run('echo PIN=1 | tee .env .env.local'),
    usersEdit,
    run('cat .env*; rm .env.local'),
  ]);
  expect(team.all('result.returned')[0].reason).toContain('.env.local: the project');
  expect(outputs[1]).toBe('PIN=1\nPIN=1\n[Exit code 0.]');
  expect([read(workspace, '.env'), read(workspace, '.env.local')]).toEqual(['PIN=4242\n', 'PIN=4343\n']);
  expect(read(/kept in (\S+): \.env\./.exec(remark)[1], '.env')).toBe('PIN=1\n');
});

/** Kills the server while its member works, has `change` alter the checkout, and then lets the member make a call. */
async function continueAfter(files, change, call) {
  const Worker_1 = [hang('Half'), call, 'Done.'];
  const { muster, team, workspace } = await startDoing(
    { it: isolated },
    { permissions: 'workspace', files, script: { Worker_1 } },
  );
  await team.begin('Please it');
  await team.streams('Half');
  await muster.kill();
  const [tree] = checkoutsIn(muster);
  change({ tree, folder: dirname(dirname(tree)), workspace });
  await muster.start();
  const { remarks } = await resultOf(team);
  return { workspace, remark: remarks[0], output: team.all('tool.finished', { agent: 'Worker_1' })[0].output };
}

test('dependencies that a crash left half copied are copied again', async () => {
  function cutShort({ tree, folder }) {
    const facts = JSON.parse(readFileSync(join(folder, 'facts.json'), 'utf8'));
    writeFileSync(join(folder, 'facts.json'), JSON.stringify({ ...facts, packages: undefined }));
    writeFiles(tree, { 'node_modules/a/index.js': 'wh' });
  }
  const files = { 'node_modules/a/index.js': 'whole\n' };
  const { output } = await continueAfter(files, cutShort, run('cat node_modules/a/index.js'));
  expect(output).toMatch(/^whole\n/);
});

test('a checkout that the release f39a096 left gets dependencies of its own, and is merged', async () => {
  // It had one commit without a parent, a copy of that repository for the member, and links to the dependencies.
  function asReleased({ tree, folder, workspace }) {
    const identity = '-c user.name=Muster -c user.email=muster@localhost';
    sh(folder, 'rm -r base.git work; git init -q --bare base.git; git -C base.git config --unset core.bare');
    writeFiles(tree, { a: 'one\n', b: 'one\n' });
    sh(
      tree,
      `export GIT_DIR=${folder}/base.git; printf 'node_modules\\n.venv\\n' > $GIT_DIR/info/exclude; git add -A
       commit=$(git ${identity} commit-tree -m Base $(git write-tree)); echo $commit > $GIT_DIR/HEAD
       cp -r $GIT_DIR .git; unset GIT_DIR; git switch -qc isolated
       mkdir node_modules; ln -s ${workspace}/node_modules/dep node_modules/; ln -s ${workspace}/.venv .
       echo two >> a; git ${identity} commit -qam Two; echo two >> b`,
    );
    writeFiles(folder, { 'facts.json': '{"at":"2026-01-01T00:00:00.000Z","leftOut":[]}' });
  }
  const files = { a: 'one\n', b: 'one\n', 'node_modules/dep/index.js': 'dep\n', '.venv/pyvenv.cfg': 'venv\n' };
  const both = 'node_modules/dep/index.js .venv/pyvenv.cfg';
  const { workspace, output, remark } = await continueAfter(
    files,
    asReleased,
    run(`cat ${both}; truncate -s 0 ${both}`),
  );
  expect(output).toBe('dep\nvenv\n[Exit code 0.]');
  expect(sh(workspace, `cat a b ${both}`)).toBe('one\ntwo\none\ntwo\ndep\nvenv\n');
  const kept = /fetch them from (\S+)\.$/.exec(remark)[1];
  expect(sh(kept, 'git log --format=%s isolated')).toBe('Two\nBase\n');
});
