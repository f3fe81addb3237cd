import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isFolder } from '../files/paths.ts';
import { type Area, areaOf, byDepth, type Layout } from './layout.ts';
import type { PrivateFolders } from './private-folders.ts';

/** Where commands find the settings that Muster wrote for their tools. */
export const SETTINGS_FOLDER = '/run/muster';

const ISOLATE = '--unshare-user --unshare-pid --unshare-ipc --unshare-uts --cap-drop ALL --new-session'.split(' ');

/**
 * A mount cannot be moved, but a folder above it can, and something else put in its place.
 * So each folder between a writable area and a mount within it becomes a mount too.
 */
function parentMountsFor(areas: Area[]): Area[] {
  const parents = new Map<string, Area>();
  for (const { path } of areas) {
    const around = areaOf(areas, dirname(path));
    if (around?.access !== 'write' || around.path === path) continue;
    let [inside, outside] = [around.path, around.source];
    for (const name of relative(around.path, path).split('/')) {
      inside = join(inside, name);
      outside &&= join(outside, name);
      // An earlier command may have left a link, which would lead the mount elsewhere.
      if (outside && lstatSync(outside, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(outside);
      if (inside === path) break;
      if (outside) mkdirSync(outside, { recursive: true });
      parents.set(inside, { path: inside, access: 'write', source: outside });
    }
  }
  return [...parents.values()];
}

function mount({ path, access, source = path }: Area): string[] {
  if (access !== 'hidden') return [access === 'write' ? '--bind' : '--ro-bind', source, path];
  // A device on an ordinary mount cannot be opened, so a reader gets an error and not an empty file.
  return isFolder(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

/** Bubblewrap's options, apart from the network, which the caller chooses. */
export function bubblewrapOptions(layout: Layout, folders: PrivateFolders, workspace: string): string[] {
  const own: Area[] = [
    { path: '/tmp', access: 'write', source: folders.tmp },
    { path: '/var/tmp', access: 'write', source: folders.tmp },
    { path: SETTINGS_FOLDER, access: 'read', source: folders.settings },
    ...(homedir() === '/' ? [] : [{ path: homedir(), access: 'write', source: folders.home } as const]),
  ];
  const areas = [...own, ...layout.areas, ...layout.readOnly.map((path): Area => ({ path, access: 'read' }))];
  const masks = layout.sensitive.map((path): Area => ({ path, access: 'hidden' }));
  const emptied = [...areas, ...masks].filter(({ path, access }) => access === 'hidden' && isFolder(path));
  const mounts = byDepth([...parentMountsFor([...areas, ...masks]), ...areas, ...masks]);
  // Git would take the files of a folder that looks empty for deleted.
  const maskedFolders = masks.filter(({ path }) => isFolder(path));
  // /proc and /dev go over any mount at the root, and under all others.
  const afterRoot = mounts.findIndex(({ path }) => path !== '/');
  return [
    ...ISOLATE,
    ...['--as-pid-1', '--die-with-parent', '--chdir', workspace],
    ...mounts.slice(0, afterRoot).flatMap(mount),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...mounts.slice(afterRoot).flatMap(mount),
    ...maskedFolders.flatMap(({ path }) => ['--chmod', '0000', path]),
    ...[...emptied, { path: '/' }].flatMap(({ path }) => ['--remount-ro', path]),
  ];
}
