// The profile cannot run here. These tests read its text.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createSeatbelt } from '../../../server/workspace/sandbox/seatbelt/seatbelt.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { programs } from './machines.ts';
import { reader } from './seatbelt-reader.ts';

const PROXY = 50_000;

/** A conversation on a Mac. `during` runs while a command does, and the result tells what that command may do. */
function onMac(name = 'project') {
  const top = tempFolder({ netstat: '' });
  const [workspace, data, userTmp] = [join(top, name), join(top, 'data'), join(top, 'T')];
  const folders = Object.fromEntries(['home', 'tmp', 'settings'].map((own) => [own, join(data, 'sandbox', own)]));
  for (const folder of [workspace, userTmp]) mkdirSync(folder);
  const git = join(workspace, '.git');
  const layout = {
    areas: [
      { path: '/dev', access: 'read' },
      { path: workspace, access: 'write' },
      { path: data, access: 'hidden' },
    ],
    readOnly: [],
    links: [],
    sensitive: [join(workspace, 'api/.env')],
    gitDirectories: [git],
  };
  const listen = (...ports) =>
    writeFileSync(
      join(top, 'netstat'),
      ports.map((port) => `tcp4       0      0  127.0.0.1.${port}   *.*    LISTEN\n`).join(''),
    );
  listen(PROXY);
  const bin = programs({ netstat: `exec /bin/cat ${top}/netstat` });
  const confine = createSeatbelt();

  async function command({ ports = [PROXY], during } = {}) {
    vi.stubEnv('PATH', bin);
    vi.stubEnv('TMPDIR', userTmp);
    const profile = await confine({ layout, folders, ports, environment: {} }, async ({ wrapper }) => {
      await during?.();
      return wrapper[2];
    });
    vi.unstubAllEnvs();
    const ruling = reader(profile);
    const may = (...request) => ruling(...request) === 'allow';
    return {
      ruling,
      may,
      allowed: (operation, subjects, more) => subjects.filter((each) => may(operation, each, more)),
    };
  }
  return { top, workspace, data, userTmp, git, folders, layout, listen, command };
}

test('a command learns about the hardware, and nothing about other processes', async () => {
  const { ruling, allowed } = await onMac().command();
  const sysctls = ['hw.ncpu', 'kern.osrelease', 'kern.procargs2.1', 'kern.procargs', 'kern.proc.all', 'kern.uuid'];
  expect(allowed('sysctl-read', sysctls)).toEqual(['hw.ncpu', 'kern.osrelease']);
  // The default denial does not cover these.
  expect([ruling('sysctl-read', 'kern.procargs2.1'), ruling('process-info-pidinfo', 'others')]).toEqual([
    'deny',
    'deny',
  ]);
  expect(allowed('process-info-pidinfo', ['self', 'same-sandbox'])).toHaveLength(2);
  const services = ['com.apple.coreservices.launchservicesd', 'com.apple.SecurityServer', 'com.apple.pasteboard.1'];
  expect(allowed('mach-lookup', services)).toEqual([]);
});

test.for(['project', 'a "b") (allow default) ("', 'back\\slash\\', 'c++ [1.0] (x|y)$', 'line\nbreak\x01;é'])(
  'files are guarded in a folder named %j',
  async (name) => {
    const { top, workspace, data, git, folders, command } = onMac(name);
    const { may, allowed } = await command();
    const own = [join(workspace, 'a.js'), join(git, 'index'), join(folders.home, '.npm'), join(folders.tmp, 'x')];
    const closed = [join(top, 'other'), `${workspace}2`, join(data, 'muster.db'), join(workspace, 'api/.env')];
    for (const operation of ['file-read-data', 'file-write-data'])
      expect(allowed(operation, [...own, ...closed])).toEqual(own);
    expect(allowed('file-write-data', [join(git, 'config'), join(folders.settings, 'gitconfig')])).toEqual([]);
    expect(may('file-write-unlink', join(workspace, 'api'))).toBe(false);
  },
);

test('a link to a toolchain is followed, and a link that a command could make opens nothing', async () => {
  const { top, workspace, folders, layout, command } = onMac();
  writeFiles(top, { 'tools/1.0/node': '', 'keys/id': '', 'data/sandbox/decoy': '' });
  const planted = [join(workspace, 'skill'), join(workspace, 'hooks'), folders.home];
  for (const link of planted) symlinkSync(join(top, 'keys'), link);
  layout.areas.push({ path: planted[0], access: 'read' });
  layout.readOnly.push(planted[1]);
  symlinkSync('1.0', join(top, 'tools/latest'));
  layout.areas.push({ path: join(top, 'tools/latest'), access: 'read' });
  const { allowed } = await command();
  const files = [join(top, 'tools/1.0/node'), join(top, 'keys/id')];
  expect(allowed('file-read-data', files)).toEqual([files[0]]);
  expect(allowed('file-write-unlink', [...planted, folders.tmp])).toEqual([]);
});

test('a command has terminals and Unix sockets of its own, and none of the user’s', async () => {
  const { folders, command } = onMac();
  const { may, allowed } = await command();
  for (const operation of ['file-read-data', 'file-write-data', 'file-ioctl']) {
    expect(allowed(operation, ['/dev/ptmx', '/dev/null', '/dev/ttys001'])).toEqual(['/dev/ptmx', '/dev/null']);
    expect(may(operation, '/dev/ttys002', { extension: 'com.apple.sandbox.pty' })).toBe(true);
  }
  const sockets = [join(folders.tmp, 'tsx-501/1.pipe'), '/private/var/run/docker.sock', '/tmp/.s.PGSQL.5432'];
  for (const operation of ['network-bind', 'network-outbound'])
    expect(allowed(operation, sockets)).toEqual([sockets[0]]);
});

test('commands reach their own servers and the listed ports, but not the user’s', async () => {
  const { listen, command } = onMac();
  const reached = ({ allowed }) =>
    allowed('network-outbound', [...[PROXY, 3000, 5432, 8080].map((port) => `localhost:${port}`), 'example.test:443']);
  listen(PROXY, 5432, 8080);
  let second;
  async function serve() {
    listen(PROXY, 5432, 8080, 3000);
    second = await command({ ports: [PROXY, 8080] });
  }
  await command({ during: serve });
  expect(reached(second)).toEqual([`localhost:${PROXY}`, 'localhost:3000', 'localhost:8080']);
  expect(reached(await command({ ports: [] }))).toEqual([]);
  // A list of ports that is evidently incomplete opens nothing.
  listen();
  expect(reached(await command())).toEqual([`localhost:${PROXY}`]);
});

test('commands keep their own files in the shared temporary folders, and cannot touch the user’s', async () => {
  const { userTmp, command } = onMac();
  const inUserTmp = (...names) => names.map((name) => join(userTmp, name));
  writeFiles(userTmp, { 'tmp.users/a': '', xcrun_db: '', other: '' });
  await command({ during: () => writeFiles(userTmp, { 'tmp.teams': '' }) });
  writeFiles(userTmp, { 'tmp.later': '' });
  const { allowed } = await command();
  const all = inUserTmp('tmp.teams', 'tmp.new', 'xcrun_db', 'tmp.users/a', 'tmp.later', 'other');
  expect(allowed('file-write-data', all)).toEqual(all.slice(0, 2));
  expect(allowed('file-read-data', all)).toEqual(all.slice(0, 3));

  writeFiles(userTmp, Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`tmp.${index}`, ''])));
  expect((await command()).allowed('file-write-data', all)).toEqual([]);
});

test('git can commit, and cannot change settings or remove history', async () => {
  const { workspace, git, command } = onMac();
  const { allowed } = await command();
  const inGit = (text) =>
    text
      .trim()
      .split(/\s+/)
      .map((name) => join(git, name));
  const object = `objects/ab/${'c'.repeat(38)}`;
  const settings = inGit(`config config.worktree commondir COMMONDIR hooks hooks/pre-commit objects/info/alternates
    modules/lib/a/config modules/a/hooks/post-checkout worktrees/other/HEAD worktrees/new`);
  for (const operation of ['create', 'data', 'unlink'])
    expect(allowed(`file-write-${operation}`, settings)).toEqual([]);

  const history = inGit(`${object} modules/a/${object} objects/pack/pack-1f.pack`);
  expect(allowed('file-write-create', history)).toEqual(history);
  expect(allowed('file-write-data', history)).toEqual([]);
  expect(allowed('file-write-unlink', [...history, join(git, 'logs/HEAD')])).toEqual([]);
  const folders = [
    workspace,
    git,
    ...inGit('objects objects/ab objects/pack refs logs modules modules/a modules/a/objects'),
  ];
  expect(allowed('file-write-unlink', folders, { type: 'DIRECTORY' })).toEqual([]);
  const made = inGit('modules/a/objects/cd modules modules/lib/new');
  expect(allowed('file-write-create', made, { type: 'DIRECTORY' })).toEqual([made[0]]);
  expect(allowed('file-write-create', made, { type: 'SYMLINK' })).toEqual([]);

  const passing = inGit(`HEAD index.lock packed-refs refs/heads/config refs/heads/hooks/x logs/refs/heads/x rebase-merge
    objects/ab/tmp_obj_x objects/pack/tmp_pack_x modules/a/index.lock`);
  for (const operation of ['create', 'data', 'unlink'])
    expect(allowed(`file-write-${operation}`, passing)).toEqual(passing);
  expect(allowed('file-write-unlink', inGit('modules/a/rebase-merge'), { type: 'DIRECTORY' })).toHaveLength(1);
});

test('a linked worktree writes its own git directory, and the team its own stash only', async () => {
  const { git, layout, command } = onMac();
  layout.gitDirectories.unshift(join(git, 'worktrees/mine'));
  const own = ['index', 'commondir', 'gitdir', 'config.worktree'].map((name) => join(git, 'worktrees/mine', name));
  const stash = ['refs/stash', 'logs/refs/stash'];
  const paths = stash.map((name) => join(git, name));
  const makeStash = () => writeFiles(git, Object.fromEntries(stash.map((name) => [name, ''])));
  expect((await command({ during: makeStash })).allowed('file-write-data', own)).toEqual([own[0]]);
  expect((await command()).allowed('file-write-unlink', paths)).toEqual(paths);

  rmSync(git, { recursive: true });
  await command();
  makeStash();
  expect((await command()).allowed('file-write-unlink', paths)).toEqual([]);
});
