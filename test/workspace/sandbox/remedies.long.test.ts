import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { prepare } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { checkSandbox, firstOnPath, machine, onPlatform, programs } from './machines.ts';

/** For a failure that takes another kernel: bubblewrap's own words for it. */
const saying = (error) => firstOnPath({ bwrap: `echo "bwrap: ${error}" >&2; exit 1` });

const UBUNTU = { apparmor_restrict_unprivileged_userns: '1\n' };
const NO_LOOPBACK = 'loopback: Failed RTM_NEWADDR: Operation not permitted';
const DOCKER_OPTIONS = /seccomp=unconfined.*apparmor=unconfined.*systempaths=unconfined/;

test('without bubblewrap, the remedy is the distribution’s own command', async (context) => {
  const bwrap = needs(context, 'bwrap');
  const on = (fields, PATH = programs({ sudo: '' })) =>
    checkSandbox({ env: { PATH }, wrapper: machine(bwrap, fields) });
  expect(await on({ release: 'VERSION_ID="22"\nID=linuxmint\nID_LIKE="ubuntu debian"\n' })).toMatch(
    /^missing.*bwrap is not on PATH.*\n {2}sudo apt-get install bubblewrap$/s,
  );
  const container = { release: 'ID="opensuse-leap"\nID_LIKE="suse opensuse"\n', container: true };
  expect(await on(container)).toMatch(/container’s image.\n {2}sudo zypper install bubblewrap$/);
  expect(await on(container, tempFolder())).toMatch(
    /as root.*docker exec -it -u root.*container’s image.\n {2}zypper install bubblewrap$/,
  );
});

test('a bubblewrap that cannot mount a descriptor must be updated', async (context) => {
  const refusal = 'echo "bwrap: Unknown option --bind-fd" >&2; exit 1';
  const env = firstOnPath({ bwrap: `case "$*" in *bind-fd*) ${refusal};; esac; exec ${needs(context, 'bwrap')} "$@"` });
  expect(await checkSandbox({ env })).toMatch(/^missing.*too old.*Update it to version 0\.10/s);
});

test('user namespaces that are turned off', async (context) => {
  const [bwrap, unshare] = [needs(context, 'bwrap'), needs(context, 'unshare')];
  // Each user namespace has a limit of its own, so this leaves the machine's alone.
  const limited = [
    unshare,
    '--map-root-user',
    'sh',
    '-c',
    'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"',
    'sh',
  ];
  expect(await checkSandbox({ wrapper: [...machine(bwrap), ...limited] })).toMatch(
    /user.max_user_namespaces is 0.*ENOSPC.*\nTurn them on.\n.*'user.max_user_namespaces = 15000' \| sudo tee/,
  );
  const env = saying('No permissions to creating new namespace, likely because the kernel does not allow it');
  expect(
    await checkSandbox({ env, wrapper: machine(bwrap, { kernel: { unprivileged_userns_clone: '0\n' } }) }),
  ).toContain("'kernel.unprivileged_userns_clone = 1' | sudo tee");
});

test('Ubuntu’s AppArmor restriction gets a profile, and is not turned off', async (context) => {
  const bwrap = needs(context, 'bwrap');
  const env = saying(NO_LOOPBACK);
  const onHost = await checkSandbox({ env, wrapper: machine(bwrap, { kernel: UBUNTU }) });
  expect(onHost).toMatch(/AppArmor.*RTM_NEWADDR.*covers only \/usr\/bin\/bwrap.*--replace \S+bwrap-userns-restrict$/s);
  const inContainer = await checkSandbox({ env, wrapper: machine(bwrap, { kernel: UBUNTU, container: true }) });
  expect(inContainer).toMatch(/container’s host.*APPARMOR_PROFILE=muster.*profile muster .*userns/s);
  expect(onHost + inContainer).not.toContain('sysctl');
  // Neither the setting nor the error is enough to blame AppArmor.
  expect(await checkSandbox({ env, wrapper: machine(bwrap, { kernel: {} }) })).not.toContain('AppArmor');
  const other = saying('execvp bash: No such file');
  expect(await checkSandbox({ env: other, wrapper: machine(bwrap, { kernel: UBUNTU }) })).not.toContain('AppArmor');
});

/** A seccomp filter that refuses `clone` with CLONE_NEWUSER, as Docker's does. */
function withoutUserNamespaces() {
  const [LOAD, IF_EQUAL, IF_BIT, RETURN] = [0x20, 0x15, 0x45, 0x06];
  const steps = [
    [LOAD, 0, 0, 0],
    [IF_EQUAL, 0, 3, process.arch === 'x64' ? 56 : 220],
    [LOAD, 0, 0, 16],
    [IF_BIT, 0, 1, 0x10000000],
    [RETURN, 0, 0, 0x00050001],
    [RETURN, 0, 0, 0x7fff0000],
  ];
  const words = steps.flatMap(([code, ifTrue, ifFalse, value]) => [code | (ifTrue << 16) | (ifFalse << 24), value]);
  return Buffer.from(new Uint32Array(words).buffer);
}

test('a container’s seccomp profile, AppArmor profile and masked /proc', async (context) => {
  const bwrap = needs(context, 'bwrap');
  const container = (options) => machine(bwrap, { container: true, options });
  const filter = join(tempFolder({ filter: withoutUserNamespaces() }), 'filter');
  const seccomp = await checkSandbox({
    wrapper: ['sh', '-c', `exec "$@" 9<${filter}`, 'sh', ...container(['--seccomp', '9'])],
  });
  expect(seccomp).toMatch(/seccomp profile.*No permissions to creat/);
  const masked = await checkSandbox({ wrapper: container(['--ro-bind', '/dev/null', '/proc/keys']) });
  expect(masked).toMatch(/masks parts of \/proc.*Can't mount proc/);
  const appArmor = await checkSandbox({
    env: saying('Failed to make / slave: Permission denied'),
    wrapper: container(),
  });
  expect(appArmor).toContain('forbids mounts');
  for (const said of [seccomp, masked, appArmor]) expect(said).toMatch(DOCKER_OPTIONS);
});

test('WSL 1 and Windows point to WSL 2', async (context) => {
  const wrapper = machine(needs(context, 'bwrap'), { kernel: { osrelease: '4.4.0-19041-Microsoft\n' } });
  const env = { ...saying('Creating new namespace failed'), WSL_DISTRO_NAME: 'Debian' };
  expect(await checkSandbox({ env, wrapper })).toMatch(/WSL 1.*\n {2}wsl --set-version Debian 2$/s);

  const { launch } = await prepare({ env: onPlatform('win32'), newProcess: true });
  expect(await launch(['serve', '--port', '0']).ended).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/does not run on Windows.*WSL 2.*wsl --install/s),
  });
});
