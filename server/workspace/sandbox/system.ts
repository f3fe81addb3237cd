// What a command sees of the computer: the system and the toolchains. The rest, the home folder included, is not there.
import { existsSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { pathFolders } from '../../platform/processes/programs.ts';
import { isInside, namesIn, realPath, tryStat } from '../files/paths.ts';
import { findInstallations, type Places, routeOf } from './toolchains/installations.ts';
import { versionFolders } from './toolchains/version-managers.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

const SYSTEM = words(
  process.platform === 'darwin'
    ? '/usr /bin /sbin /opt /System/Library /Library /Applications /private/etc /private/var/db /private/var/select /dev'
    : '/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /nix/store /gnu/store /var/cache/fontconfig /home/linuxbrew/.linuxbrew',
);
/** A server that runs as root could read these. */
const SYSTEM_SECRETS = words('/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private');
const CERTIFICATE_VARIABLES = words(
  'NODE_EXTRA_CA_CERTS SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO CARGO_HTTP_CAINFO',
);
/** Such as JAVA_HOME and GOROOT, whose programs need not be on PATH. */
const INSTALLATION_VARIABLE = /(_HOME|ROOT|_PREFIX)$/;

/** Whether the folder holds a home or temporary folder, so that showing it would expose the user's own files. */
export const holdsUserFiles = (folder: string): boolean =>
  [homedir(), tmpdir(), '/tmp', '/run', '/var'].some((own) => isInside(folder, own));

/** In a workspace that holds the home folder, these are hidden. */
const isHomeSetting = (path: string): boolean =>
  path.startsWith(join(homedir(), '/').concat('.')) || isInside(join(homedir(), 'Library'), path);

function placesFor(trees: readonly string[]): Places {
  const personal = [...trees, ...['.local/share', '.config'].map((name) => join(realPath(homedir()), name))];
  return {
    isSystem: (path) => SYSTEM.some((folder) => isInside(folder, path)),
    isWritable: (path) => trees.some((tree) => isInside(tree, path) && !(holdsUserFiles(tree) && isHomeSetting(path))),
    isPersonal: (folder) => holdsUserFiles(folder) || personal.some((path) => isInside(realPath(folder), path)),
  };
}

function findToolchains(trees: readonly string[]) {
  const places = placesFor(trees);
  const named = Object.entries(process.env).flatMap(([name, value = '']) =>
    INSTALLATION_VARIABLE.test(name) && isAbsolute(value) ? join(value, 'bin') : [],
  );
  const programs = [...pathFolders().map((folder) => resolve(folder)), dirname(process.execPath), ...named];
  const { shown, searched, secrets } = findInstallations(programs, places);
  const others = [...versionFolders(), ...CERTIFICATE_VARIABLES.flatMap((name) => process.env[name] ?? [])];
  const listed = others.filter(isAbsolute).flatMap((path) => routeOf(path, places));
  const all = [...new Set([...SYSTEM.filter(existsSync), ...shown, ...listed])].filter((path) => !holdsUserFiles(path));
  // What lies in another needs no mount of its own, and could not have one if it is a link.
  const readable = all.filter((path) => !all.some((other) => other !== path && isInside(other, path)));
  const hidden = [...secrets].flatMap(([root, paths]) =>
    readable.includes(root) || realPath(root) === root ? paths : [],
  );
  const sources = [...new Set([...searched, ...others, ...secrets.keys()])];
  return { readable, hidden, sources, stamp: stampOf(sources) };
}

/** Changes when a program is installed or removed, or a link is pointed at another version. */
const stampOf = (paths: string[]): string =>
  paths
    .map(tryStat)
    .map((stats) => `${stats?.ino} ${stats?.mtimeMs}`)
    .join();

const toolchains = new LRUCache<string, ReturnType<typeof findToolchains>>({ max: 64 });

/** A socket answers even on a read-only mount, so each one that is bound on the host is hidden. */
function hostSockets(): string[] {
  if (process.platform !== 'linux') return [];
  return [...new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<= \d+ )\/.*/g))];
}

/** What a command that works in the folders `trees` may read of the computer, and what stays hidden even there. */
export function systemView(trees: readonly string[]): { readable: string[]; hidden: string[] } {
  const key = [homedir(), process.env.PATH, ...trees].join('\0');
  const known = toolchains.get(key);
  const found = known && known.stamp === stampOf(known.sources) ? known : findToolchains(trees);
  toolchains.set(key, found);
  const home = trees.some((tree) => isInside(tree, homedir())) ? namesIn(homedir()) : [];
  const settings = home.map((name) => join(homedir(), name)).filter(isHomeSetting);
  return { readable: found.readable, hidden: [...SYSTEM_SECRETS, ...hostSockets(), ...settings, ...found.hidden] };
}
