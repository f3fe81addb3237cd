// What a command sees of the computer: the system and the toolchains. The rest, the home folder included, is not there.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { pathFolders } from '../../platform/processes/programs.ts';
import { isInside } from '../files/paths.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

const SYSTEM = words(
  process.platform === 'darwin'
    ? '/usr /bin /sbin /opt /System/Library /Library /Applications /private/etc /private/var/db /private/var/select /dev'
    : '/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /nix/store /gnu/store /var/cache/fontconfig /home/linuxbrew/.linuxbrew',
);
/** A server that runs as root could read these. */
const SYSTEM_SECRETS = words('/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private');

/** What the programs in a `bin` folder need from beside it. The folder above may hold credentials, as `~/.cargo` does. */
const BESIDE_PROGRAMS = words('bin lib lib64 libexec include versions plugins version pyvenv.cfg');
const HOME_TOOLCHAINS = words(`
  .nvm .volta/tools .rustup .asdf/installs .tool-versions .sdkman/candidates .cache/ms-playwright .local/share/fnm
  .local/share/mise/installs .local/share/uv/python .local/share/uv/tools .local/share/pipx/venvs`);

/** Whether the folder holds a home or temporary folder, so that showing it would expose the user's own files. */
export const holdsUserFiles = (folder: string): boolean =>
  [homedir(), tmpdir(), '/tmp', '/run', '/var'].some((own) => isInside(folder, own));

export function readableSystem(): string[] {
  const programs = [...pathFolders(), dirname(process.execPath)].flatMap((folder) =>
    /^(bin|shims)$/.test(basename(folder)) && dirname(folder) !== homedir()
      ? [folder, ...BESIDE_PROGRAMS.map((name) => join(dirname(folder), name))]
      : [folder],
  );
  const certificates = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'].flatMap((name) => process.env[name] ?? []);
  const toolchains = [...programs, ...certificates, ...HOME_TOOLCHAINS.map((name) => join(homedir(), name))];
  const more = toolchains.filter((path) => isAbsolute(path) && !SYSTEM.some((folder) => isInside(folder, path)));
  return [...new Set([...SYSTEM, ...more])].filter((path) => !holdsUserFiles(path) && existsSync(path));
}

/** A socket answers even on a read-only mount, so each one that is bound on the host is hidden. */
function hostSockets(): string[] {
  if (process.platform !== 'linux') return [];
  return readFileSync('/proc/net/unix', 'utf8').match(/(?<=^(?:\S+ +){7})\/.*/gm) ?? [];
}

/** What must stay out of sight even in a folder that is shown. */
export function systemSecrets(workspace: string): string[] {
  const home = isInside(workspace, homedir()) && existsSync(homedir()) ? readdirSync(homedir()) : [];
  const settings = home.filter((name) => name.startsWith('.') || name === 'Library');
  return [...SYSTEM_SECRETS, ...hostSockets(), ...settings.map((name) => join(homedir(), name))];
}
