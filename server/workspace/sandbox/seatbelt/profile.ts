// Writes a command's Seatbelt profile. Of the rules for one operation, the last that matches counts. A rule for a single
// operation, such as `file-read-data`, outranks those for its family, `file-read*`, so such rules come at the end.
import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { parentsOf } from '../../files/entries.ts';
import { isInside } from '../../files/paths.ts';
import { type Area, byDepth, type Layout } from '../layout.ts';
import type { PrivateFolders } from '../private-folders.ts';
import { gitRules } from './git-rules.ts';
import type { Shared } from './shared.ts';
import { allow, deny, except, literal, pattern, subpath } from './syntax.ts';
import { DEVICE_RULES, PROCESS_RULES } from './system-rules.ts';

type Folders = Pick<PrivateFolders, 'home' | 'tmp' | 'settings'>;

const real = (path: string): string => unlessFails(() => realpathSync.native(path)) ?? path;

const ACCESS: Record<Area['access'], (filter: string) => string> = {
  read: (filter) => `(allow file-read* ${filter})(deny file-write* ${filter})`,
  write: (filter) => `(allow file-read* file-write* ${filter})`,
  hidden: (filter) => `(deny file-read* file-write* ${filter})`,
};

/** Seatbelt judges the path that links lead to. A link that a command may have made is followed only to close a path. */
function areasOf(layout: Layout, folders: Folders): Area[] {
  const withAccess = (access: Area['access'], paths: string[]) => paths.map((path): Area => ({ path, access }));
  const areas = [
    ...layout.areas,
    ...withAccess('write', layout.gitDirectories),
    ...withAccess('read', [folders.settings]),
    ...withAccess('hidden', layout.sensitive),
    ...withAccess('write', [folders.home, folders.tmp]),
  ];
  const isInWritable = (path: string) => areas.some((area) => area.access === 'write' && isInside(area.path, path));
  const followed = areas.filter(({ path, access }) => access === 'hidden' || !isInWritable(path));
  const targets = followed.flatMap(({ path, access }) => (real(path) === path ? [] : [{ path: real(path), access }]));
  return byDepth([...targets, ...areas]);
}

function fileRules(layout: Layout, folders: Folders, shared: Shared): string[] {
  const areas = areasOf(layout, folders);
  const readOnly = [...layout.readOnly, ...layout.links, ...shared.stashes];
  // A rule follows a path and not a file, so no folder on the way to that path may be moved, or replaced by a link.
  const ruled = [...areas.map(({ path }) => path), ...readOnly, ...layout.gitDirectories];
  const writable = areas.filter(({ access }) => access === 'write').map(({ path }) => path);
  const fixed = [...new Set([...ruled.flatMap(parentsOf), ...writable])].filter(Boolean);
  return [
    allow(
      'file-read* file-write*',
      shared.temporary.map(({ prefix, taken }) => except(pattern(prefix), taken.map(subpath))),
    ),
    // Apple's `git` and `cc` look up the real programs in `xcrun_db`. Whoever could write it could have the user run anything.
    allow('file-read*', [literal('/'), literal(join(real(tmpdir()), 'xcrun_db'))]),
    ...areas.map(({ path, access }) => ACCESS[access](subpath(path))),
    DEVICE_RULES,
    deny('file-write*', readOnly.map(subpath)),
    ...gitRules(layout.gitDirectories),
    deny('file-write-unlink', fixed.map(literal)),
    '(allow file-read-metadata)',
  ];
}

function socketRules({ home, tmp }: Folders): string[] {
  const own = [home, tmp].map(subpath);
  const sockets = (end: string) => own.map((folder) => `(${end} unix-socket ${folder})`);
  return [
    '(allow system-socket (socket-domain AF_UNIX))',
    allow('network-bind network-inbound', sockets('local')),
    allow('network-outbound', sockets('remote')),
  ];
}

/** `ports` are the proxy's and the listed hosts'. Without any, the command has no network. */
function loopbackRules(ports: number[], shared: Shared): string[] {
  if (ports.length === 0) return [];
  const remote = (port: number | string) => `(remote tcp "localhost:${port}")`;
  // A list that lacks the proxy's port may lack the user's too.
  const isListComplete = shared.listening.includes(ports[0] as number);
  return [
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    allow('network-outbound', isListComplete ? [remote('*')] : []),
    deny('network-outbound', shared.ports.map(remote)),
    allow('network-outbound', ports.map(remote)),
  ];
}

export function seatbeltProfile(layout: Layout, folders: Folders, ports: number[], shared: Shared): string {
  const rules = [...fileRules(layout, folders, shared), ...socketRules(folders), ...loopbackRules(ports, shared)];
  return ['(version 1)', '(deny default)', PROCESS_RULES, ...rules].filter(Boolean).join('\n');
}
