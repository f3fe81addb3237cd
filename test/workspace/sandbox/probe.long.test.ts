import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { prepare, startMuster } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { checkSandbox, firstOnPath, machine, onPlatform, programs } from './machines.ts';
import { startSandbox } from './support.ts';

const statusOf = async (muster, path = '', method = 'GET') => (await muster.api(`/sandbox${path}`, { method })).json();

test('the probe takes a command’s real way, with its mounts and nsenter, and leaves nothing behind', async (context) => {
  const bwrap = needs(context, 'bwrap');
  const TMPDIR = tempFolder();
  const { launch, data } = await prepare({ env: { TMPDIR } });
  expect((await launch(['check']).ended).stdout).toContain('ok      The sandbox (bubblewrap)');
  expect([...readdirSync(TMPDIR), ...readdirSync(join(data, 'sandbox'))].join()).not.toContain('probe');

  // Only a command's own mounts name a folder on PATH.
  const tools = programs({ tool: 'true' });
  const { PATH } = firstOnPath({
    bwrap: `case "$*" in *${tools}*) echo "bwrap: Cannot bind ${tools}" >&2; exit 1;; esac; exec ${bwrap} "$@"`,
  });
  expect(await checkSandbox({ env: { PATH: `${PATH}:${tools}` } })).toContain(`bwrap: Cannot bind ${tools}`);
  const env = firstOnPath({ nsenter: 'echo nsenter: reassociate failed >&2; exit 1' });
  expect(await checkSandbox({ env })).toMatch(/^missing.*nsenter: reassociate failed/);
});

test('a sandbox that runs commands but does not hold them is no sandbox', async (context) => {
  const [bwrap, unshare] = [needs(context, 'bwrap'), needs(context, 'unshare')];
  const allWritable = firstOnPath({ bwrap: `exec bash -c 'exec ${bwrap} "\${@/#--ro-bind/--bind}"' bwrap "$@"` });
  expect(await checkSandbox({ env: allWritable })).toMatch(
    /^missing.*could write outside the workspace( and change git’s configuration)?\.$/m,
  );

  // It keeps the namespace of processes, since a command's supervisor ends all the processes that it can see.
  const env = firstOnPath({ nsenter: `while [ "$1" != bash ]; do shift; done; exec ${unshare} --pid --fork "$@"` });
  expect(await checkSandbox({ env, wrapper: [unshare, '--map-root-user'] })).toContain(
    'could write outside the workspace, change git’s configuration, read Muster’s store, read Muster’s environment, and reach other programs’ ports.',
  );
});

test('a bubblewrap that cannot forbid namespaces still gives a sandbox', async (context) => {
  const bwrap = needs(context, 'bwrap');
  const old = `case "$*" in *--disable-userns*) echo "bwrap: Unknown option" >&2; exit 1;; esac; exec ${bwrap} "$@"`;
  const { run } = await startSandbox(context, { env: firstOnPath({ bwrap: old }) });
  expect(await run('echo ran')).toContain('ran');
});

test('the server works while the probe runs, and a command waits for its end', async (context) => {
  const bwrap = needs(context, 'bwrap');
  const folder = tempFolder();
  const slow = `touch ${folder}/begun; until [ -e ${folder}/go ]; do sleep 0.02; done; exec ${bwrap} "$@"`;
  const leader = [call('run_command', { command: 'touch ran' }), 'Done.'];
  const muster = await startMuster({ script: { leader }, env: firstOnPath({ bwrap: slow }) });
  await expect.poll(() => existsSync(join(folder, 'begun'))).toBe(true);
  const team = await muster.create();
  await team.send('Go');
  await team.event('round.finished');
  expect((await muster.api('/status')).status).toBe(200);
  expect([team.all('tool.started'), team.state.approvals]).toEqual([[], []]);
  writeFileSync(join(folder, 'go'), '');
  expect(await team.event('tool.finished')).toMatchObject({ outcome: 'ok' });
  expect(existsSync(join(muster.workspace, 'ran'))).toBe(true);
});

test('after a remedy, checking again gives a sandbox without a restart', async (context) => {
  const bwrap = needs(context, 'bwrap');
  const folder = tempFolder();
  const env = firstOnPath({ bwrap: `[ -e ${folder}/mended ] && exec ${bwrap} "$@"; echo broken >&2; exit 1` });
  const { muster, team, run } = await startSandbox(context, { env });
  expect(await statusOf(muster, '/check', 'POST')).toMatchObject({ available: false });
  writeFileSync(join(folder, 'mended'), '');
  expect(await statusOf(muster)).toMatchObject({ available: false });
  expect(await statusOf(muster, '/check', 'POST')).toEqual({ available: true, kind: 'bubblewrap' });
  expect(await run(`ls ${folder}`)).toContain('No such file');
  expect(team.all('approval.requested')).toEqual([]);
});

test('once bubblewrap is uninstalled, the server says so and a command asks', async (context) => {
  const PATH = tempFolder();
  for (const name of ['bash', 'bwrap', 'cat', 'git', 'ls', 'nsenter', 'sleep'])
    symlinkSync(needs(context, name), join(PATH, name));
  const { muster, run, answer } = await startSandbox(context, { env: { PATH } });
  expect(await statusOf(muster)).toMatchObject({ available: true });
  rmSync(join(PATH, 'bwrap'));
  const [output, approval] = await Promise.all([run('echo ran'), answer(true)]);
  expect([output, approval.kind]).toEqual([expect.stringContaining('ran'), 'escalate']);
  expect(await statusOf(muster)).toMatchObject({ available: false, reason: 'bwrap is not on PATH.' });
});

test('muster run gives the cause and the remedy once, when a command asks', async (context) => {
  const wrapper = machine(needs(context, 'bwrap'), { release: 'ID=fedora\n' });
  const leader = [call('run_command', { command: 'one' }), call('run_command', { command: 'two' }), 'Done.'];
  const { launch } = await prepare({ script: { leader }, env: { PATH: tempFolder() } });
  const { code, stderr } = await launch(['run', 'Go'], wrapper).ended;
  expect(code).toBe(1);
  expect(
    stderr.split('bwrap is not on PATH.\n  Install the package bubblewrap as root.\n    dnf install bubblewrap'),
  ).toHaveLength(2);
});

test('on macOS the probe runs under the real profile, and catches a failure or a leak', async (context) => {
  const bwrap = needs(context, 'bwrap');
  const folder = tempFolder();
  const onMac = (sandboxExec, perl) =>
    checkSandbox({
      env: { ...onPlatform('darwin'), ...firstOnPath({ 'sandbox-exec': sandboxExec }) },
      wrapper: machine(bwrap, { options: ['--ro-bind', join(programs({ perl }), 'perl'), '/usr/bin/perl'] }),
    });
  const refusing = `printf %s "$2" > ${folder}/profile; echo sandbox-exec: unbound variable >&2; exit 65`;
  expect(await onMac(refusing, '')).toMatch(/^missing.*could not run a command: sandbox-exec: unbound variable/);
  expect(readFileSync(join(folder, 'profile'), 'utf8')).toMatch(/^\(version 1\)\n\(deny default\).*muster-probe-/s);
  const open = 'shift 2; exec "$@"';
  expect(await onMac(open, 'echo Leak')).toMatch(/write outside.*store.*environment.*ports/);
  expect(await onMac(open, 'echo No such call >&2; exit 2')).toMatch(/could not run a command: No such call/);
});
