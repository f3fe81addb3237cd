// The sandbox on macOS. It is untested. There is no private network, so a command may connect only to `ports`.
import { parentsOf } from '../files/entries.ts';
import { type Area, byDepth, type Layout } from './layout.ts';
import type { PrivateFolders } from './private-folders.ts';

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.trustd.agent"))
(allow file-read* (literal "/"))`;

const RULES: Record<Area['access'], (filter: string) => string> = {
  read: (filter) => `(allow file-read* ${filter})(deny file-write* ${filter})`,
  write: (filter) => `(allow file-read* file-write* ${filter})`,
  hidden: (filter) => `(deny file-read-data file-write* ${filter})`,
};

/** The last rule that matches counts. */
export function seatbeltProfile(layout: Layout, folders: PrivateFolders, ports: number[]): string {
  const areas = byDepth([
    ...layout.areas,
    ...layout.readOnly.map((path): Area => ({ path, access: 'read' })),
    ...layout.sensitive.map((path): Area => ({ path, access: 'hidden' })),
    ...[folders.home, folders.tmp].map((path): Area => ({ path, access: 'write' })),
    { path: folders.settings, access: 'read' },
  ]);
  const above = layout.readOnly.flatMap(parentsOf).filter(Boolean);
  return [
    BASE,
    ...areas.map(({ path, access }) => RULES[access](`(subpath ${JSON.stringify(path)})`)),
    ...[...new Set(above)].map((path) => `(deny file-write-unlink (literal ${JSON.stringify(path)}))`),
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    '(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))',
  ].join('\n');
}
