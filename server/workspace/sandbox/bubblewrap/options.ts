// Turns a layout into bubblewrap's options.
import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { FIRST_DESCRIPTOR } from '../../../platform/processes/start.ts';
import { type Checkout, LARGE_FILES } from '../../checkouts/checkout.ts';
import { parentsOf, statEntry } from '../../files/entries.ts';
import { isFolder, isInside, movePath, nameOf } from '../../files/paths.ts';
import type { Mount } from '../../mirror/side.ts';
import { type Area, areaOf, byDepth, type Layout } from '../layout.ts';
import type { PrivateFolders } from '../private-folders.ts';

/** Where commands find the settings that Muster wrote for their tools. */
export const SETTINGS_FOLDER = '/run/muster';
const PINS = '/run/muster-pins';

const ISOLATE = '--unshare-user --unshare-pid --unshare-ipc --unshare-uts --cap-drop ALL --new-session'.split(' ');

interface Mounted extends Area {
  /** Another command may be able to swap its source for a link, so bubblewrap is given it as an open file. */
  isOpened?: boolean;
}

/** Shows the checkout in the project's place too, so that absolute paths, as in an editable install, lead to it. */
function withCheckout(mounts: Mounted[], { tree, origin, large }: Checkout, granted: string[]): Mounted[] {
  const repeated = mounts
    .filter(({ path }) => isInside(tree, path))
    .map((mount) => ({ ...mount, path: movePath(mount.path, tree, origin), source: mount.source ?? mount.path }));
  const largeFiles = large
    .filter((path) => statEntry(origin, path)?.isFile())
    .map(nameOf)
    .map((name): Mounted => ({ path: LARGE_FILES + name, source: join(origin, name), access: 'read', isOpened: true }));
  const isGranted = (path: string) => granted.some((each) => isInside(each, path));
  return [...mounts.filter(({ path }) => !isInside(origin, path) || isGranted(path)), ...repeated, ...largeFiles];
}

/** Everything that a command's file system is made of, outer mounts first. `mirrors` take the place of git directories. */
export function mountsOf(layout: Layout, folders: PrivateFolders, mirrors: readonly Mount[]): Mounted[] {
  const copies = mirrors.map(
    ({ path, source, writable }): Area => ({ path, source, access: writable && !layout.isReadonly ? 'write' : 'read' }),
  );
  const guarded = [...copies, ...layout.readOnly.map((path): Area => ({ path, access: 'read' }))];
  // What is hidden in a git directory, such as a socket, is hidden in the view of its objects too.
  const views = mirrors.filter(({ writable }) => !writable);
  const hiddenInViews = views.flatMap((view) =>
    layout.areas
      .filter(({ path, access }) => access === 'hidden' && isInside(view.source, path))
      .map(({ path, access }) => ({ path: movePath(path, view.source, view.path), access, source: path })),
  );
  const own: Area[] = [
    ...hiddenInViews,
    { path: '/tmp', access: 'write', source: folders.tmp },
    { path: '/var/tmp', access: 'write', source: folders.tmp },
    { path: SETTINGS_FOLDER, access: 'read', source: folders.settings },
    ...(homedir() === '/' ? [] : [{ path: homedir(), access: 'write', source: folders.home } as const]),
  ];
  const shown = [
    ...layout.areas.filter(({ path }) => !copies.some((copy) => copy.path === path)),
    ...guarded.map((area) => ({ ...area, isOpened: true })),
    ...layout.sensitive.map((path): Area => ({ path, access: 'hidden' })),
  ];
  return byDepth([...own, ...(layout.checkout ? withCheckout(shown, layout.checkout, layout.granted) : shown)]);
}

/** The writable mount that this one lies in, if there is one. */
export function writableAround(mounts: Area[], { path }: Area): Area | undefined {
  const around = areaOf(mounts, dirname(path));
  return around?.access === 'write' && around.path !== path ? around : undefined;
}

/** An earlier command may have left a link in a private folder, which would lead a mount elsewhere. */
function clearWayTo(point: string, folder: string, { path: shown, source = shown }: Area): void {
  for (const name of [...parentsOf(point), point]) {
    const path = join(folder, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const isFileForFile = name === point && stats?.isFile() && !isFolder(source);
    if (stats && !stats.isDirectory() && !isFileForFile) rmSync(path);
    if (!stats?.isDirectory() && name !== point) mkdirSync(path, { recursive: true });
  }
}

/**
 * A mount cannot be moved, but a folder above it can, and something else put in its place. Linux refuses to move a
 * folder that has a mount on it anywhere. So each such folder gets one in a second view, which is then covered up.
 * Mounts in the first view would do too, but files could not be renamed or linked across them.
 */
function pinsFor(mounts: Area[]): string[] {
  const parents = new Map<Area, Set<string>>();
  for (const mount of mounts) {
    const around = writableAround(mounts, mount);
    if (!around) continue;
    const point = relative(around.path, mount.path);
    if (around.source) clearWayTo(point, around.source, mount);
    for (const parent of parentsOf(point)) parents.set(around, (parents.get(around) ?? new Set()).add(parent));
  }
  const pins = [...parents].flatMap(([{ path, source = path }, names], index) => [
    ...['--ro-bind', source, `${PINS}/${index}`],
    ...[...names].sort((a, b) => b.length - a.length).flatMap((name) => ['--tmpfs', `${PINS}/${index}/${name}`]),
  ]);
  return pins.length > 0 ? [...pins, '--tmpfs', PINS, '--remount-ro', PINS] : [];
}

/** Bubblewrap's options, apart from the network and the user, and the paths that it expects as open files. */
export function bubblewrapOptions(mounts: Mounted[], layout: Layout): { options: string[]; opened: string[] } {
  const { checkout, folder } = layout;
  const opened: string[] = [];
  function mount({ path, access, source = path, isOpened }: Mounted): string[] {
    // A device on an ordinary mount cannot be opened, so a reader gets an error and not an empty file.
    if (access === 'hidden') return isFolder(source) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
    const bind = access === 'write' ? '--bind' : '--ro-bind';
    return isOpened ? [`${bind}-fd`, `${FIRST_DESCRIPTOR + opened.push(source) - 1}`, path] : [bind, source, path];
  }

  const pins = pinsFor([...mounts, ...layout.links.map((path): Area => ({ path, access: 'read' }))]);
  const emptied = mounts.filter(({ path, access, source = path }) => access === 'hidden' && isFolder(source));
  // /proc and /dev go over any mount at the root, and under all others.
  const afterRoot = mounts.findIndex(({ path }) => path !== '/');
  const options = [
    ...ISOLATE,
    ...[
      '--as-pid-1',
      '--die-with-parent',
      '--chdir',
      checkout ? movePath(folder, checkout.tree, checkout.origin) : folder,
    ],
    ...mounts.slice(0, afterRoot).flatMap(mount),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...mounts.slice(afterRoot).flatMap(mount),
    ...pins,
    // Git would take the files of a folder that looks empty for deleted.
    ...layout.sensitive.filter(isFolder).flatMap((path) => ['--chmod', '0000', path]),
    ...[...emptied, { path: '/' }].flatMap(({ path }) => ['--remount-ro', path]),
  ];
  return { options, opened };
}
