// Says why there is no sandbox, and what gives one on this very system.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { NEEDS_WSL_2, type Obstacle } from '../../../../shared/api/sandbox.ts';
import { headline } from '../../../../shared/util/text.ts';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { findProgram } from '../../../platform/processes/programs.ts';

const textOf = (file: string): string => unlessFails(() => readFileSync(file, 'utf8').trim()) ?? '';
const sysctl = (name: string): string => textOf(`/proc/sys/${name.replaceAll('.', '/')}`);

const inContainer = (): boolean =>
  ['/.dockerenv', '/run/.containerenv'].some(existsSync) || 'KUBERNETES_SERVICE_HOST' in process.env;

/** By `ID` or `ID_LIKE` in os-release. */
const INSTALLERS: Record<string, string> = {
  debian: 'apt-get install',
  ubuntu: 'apt-get install',
  fedora: 'dnf install',
  rhel: 'dnf install',
  suse: 'zypper install',
  arch: 'pacman -S',
  alpine: 'apk add',
  void: 'xbps-install',
  gentoo: 'emerge',
};

/** The settings that turn user namespaces off when they are 0, each with a value that turns them on. */
const NAMESPACE_SWITCHES = { 'user.max_user_namespaces': 15_000, 'kernel.unprivileged_userns_clone': 1 };

const CONTAINER_OPTIONS = ['seccomp', 'apparmor', 'systempaths'].map((name) => `--security-opt ${name}=unconfined`);

const WSL_1: Obstacle = {
  reason: 'This is WSL 1, which has no Linux kernel and so no namespaces.',
  remedy: 'Convert the distribution to WSL 2, in PowerShell, and start Muster again.',
  commands: [`wsl --set-version ${process.env.WSL_DISTRO_NAME ?? 'DISTRIBUTION'} 2`],
};
/** WSL 2 spells it in lower case. */
const isWsl1 = (): boolean => sysctl('kernel.osrelease').endsWith('-Microsoft');

/** For a system on which there was nothing to try. */
export function whatIsMissing(): Obstacle {
  if (process.platform === 'win32') return NEEDS_WSL_2;
  if (process.platform !== 'linux')
    return {
      reason: 'Muster has a sandbox only for Linux and macOS.',
      remedy: 'Run it on one of those.',
      commands: [],
    };
  if (isWsl1()) return WSL_1;
  const [program, name] = findProgram('bwrap') ? ['nsenter', 'util-linux'] : ['bwrap', 'bubblewrap'];
  const release = textOf('/etc/os-release');
  const ids = ['ID', 'ID_LIKE'].flatMap(
    (key) => new RegExp(`^${key}=(.*)`, 'm').exec(release)?.[1]?.match(/\w+/g) ?? [],
  );
  const installer = ids.map((id) => INSTALLERS[id]).find(Boolean);
  const commands = installer
    ? [...(installer.startsWith('apt') ? ['apt-get update'] : []), `${installer} ${name}`]
    : [];
  const hasSudo = findProgram('sudo');
  const rootShell = inContainer() ? ', such as in the shell of “docker exec -it -u root CONTAINER sh”' : '';
  const asRoot = hasSudo ? '' : ` as root${rootShell}`;
  const toKeep = inContainer() ? ' To keep it, add it to the container’s image.' : '';
  return {
    reason: `${program} is not on PATH.`,
    remedy: `Install the package ${name}${asRoot}.${toKeep}`,
    commands: hasSudo ? commands.map((command) => `sudo ${command}`) : commands,
  };
}

function namespacesOff(name: string, value: number): Obstacle {
  return {
    reason: `User namespaces, which the sandbox needs, are turned off: ${name} is 0.`,
    remedy: `Turn them on${inContainer() ? ', on the container’s host' : ''}.`,
    commands: [`echo '${name} = ${value}' | sudo tee /etc/sysctl.d/99-user-namespaces.conf`, 'sudo sysctl --system'],
  };
}

const APPARMOR = 'AppArmor keeps bubblewrap from using user namespaces, as it does by default on Ubuntu 24.04.';

/** Ubuntu's own profile lets bubblewrap make namespaces, and keeps the restriction for all that it starts. */
function appArmor(bwrap: string): Obstacle {
  const profile = '/etc/apparmor.d/bwrap-userns-restrict';
  const isCovered = realpathSync(bwrap) === '/usr/bin/bwrap';
  const elsewhere = isCovered ? '' : ` It covers only /usr/bin/bwrap, so take ${bwrap} off PATH.`;
  return {
    reason: APPARMOR,
    remedy: `Load Ubuntu’s profile for bubblewrap. Other programs stay restricted.${elsewhere}`,
    commands: [
      'sudo apt-get install -y apparmor-profiles bubblewrap',
      'sudo cp -n /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/',
      // Later releases have this flag. Without it, Flatpak's programs cannot save files.
      `sudo sed -i 's/(attach_disconnected)/(attach_disconnected,mediate_deleted)/' ${profile}`,
      `sudo apparmor_parser --replace ${profile}`,
    ],
  };
}

/** Ubuntu restricts whatever has no profile, so `apparmor=unconfined` is not enough there. */
const APPARMOR_ON_HOST: Obstacle = {
  reason: APPARMOR,
  remedy:
    'Load this profile on the container’s host. Then start the container with --security-opt apparmor=muster, or for Compose with APPARMOR_PROFILE=muster in .env.',
  commands: [
    "echo 'abi <abi/4.0>, profile muster flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/muster",
    'sudo apparmor_parser --replace /etc/apparmor.d/muster',
  ],
};

const container = (what: string): Obstacle => ({
  reason: `The container ${what}.`,
  remedy: 'Start it with these options, as Muster’s compose.yaml does. They weaken the container itself.',
  commands: [CONTAINER_OPTIONS.join(' ')],
});

const OLD_BUBBLEWRAP: Obstacle = {
  reason: 'This bubblewrap is too old.',
  remedy: 'Update it to version 0.10, or to your distribution’s build with the fix for CVE-2024-42472.',
  commands: [],
};

/** One setting can cause several errors, and one error has several causes, so each case needs both to agree. */
function knownCause(bwrap: string, error: string): Obstacle | undefined {
  if (isWsl1()) return WSL_1;
  if (/Unknown option --(ro-)?bind-fd/.test(error)) return OLD_BUBBLEWRAP;
  const noNamespace = /(create|creating)( a)? new namespace/i.test(error);
  const off = Object.entries(NAMESPACE_SWITCHES).find(([name]) => sysctl(name) === '0');
  if (noNamespace && off) return namespacesOff(...off);
  const noCapabilities = /RTM_NEW(ADDR|LINK)|setting up [ug]id map/.test(error);
  if (noCapabilities && sysctl('kernel.apparmor_restrict_unprivileged_userns') === '1')
    return inContainer() ? APPARMOR_ON_HOST : appArmor(bwrap);
  if (!inContainer()) return undefined;
  if (noNamespace) return container('forbids new namespaces, as Docker’s seccomp profile does');
  if (/make \/ slave|pivot_root/.test(error)) return container('forbids mounts, as Docker’s AppArmor profile does');
  if (/mount proc/.test(error)) return container('masks parts of /proc, so the sandbox cannot mount its own');
  return undefined;
}

/** For a sandbox that did not run the probe's command. `error` is what the system said. */
export function whyItFailed(error: string, bwrap?: string): Obstacle {
  const said = headline(/bwrap: .*/s.exec(error)?.[0] ?? error, 500);
  const known = bwrap && knownCause(bwrap, said);
  if (known) return { ...known, reason: `${known.reason} (${said})` };
  return {
    reason: `The sandbox could not run a command: ${said}`,
    remedy: 'Mend what this names. Muster cannot make a sandbox inside another one, so start it from a plain terminal.',
    commands: [],
  };
}

export const whyItLeaks = (leaks: string[], program: string): Obstacle => ({
  reason: `The sandbox does not hold: a command in it could ${new Intl.ListFormat('en').format(leaks)}.`,
  remedy: `See that ${program} is the system’s own, and up to date. If it is, report this as a fault in Muster.`,
  commands: [],
});
