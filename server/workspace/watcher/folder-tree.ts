// The names of everything in a workspace, with a watch on each folder where that is possible.
import { inSlices } from '../../platform/time-slices.ts';
import { bytesOf, type Path, toPath } from '../files/paths.ts';
import { identityOf, settledStamp } from '../files/stamps.ts';
import { canWatch, type Watch, watchFolder } from './inotify.ts';
import { isClosed, type Kind, kindAt, listFolder, statFolder } from './listing.ts';

/** Installed packages are most of a workspace's folders, and nobody's work. */
export const PACKAGE_FOLDERS = ['node_modules', 'site-packages'];
/** What these hold is listed, but not the folders within. */
const SHALLOW = new RegExp(`(^|/)(\\.git|${PACKAGE_FOLDERS.join('|')})/`);

interface Folder {
  entries: Map<Path, Kind>;
  stamp?: string;
  isClosed: boolean;
  watch?: Watch;
}

const pathIn = (folder: Path, name: Path): Path => (folder ? `${folder}/${name}` : name);
export const folderOf = (path: Path): Path => path.slice(0, Math.max(path.lastIndexOf('/'), 0));
const lastPartOf = (path: Path): Path => path.slice(path.lastIndexOf('/') + 1);

export class FolderTree {
  /** False once any folder could not be watched. None is, from then on. */
  isWatched = true;
  /** The top is the empty path. */
  private readonly folders = new Map<Path, Folder>();
  /** What events have named since the last update, and when. */
  private touched = new Map<Path, number>();
  private readonly toList = new Set<Path>();
  private readonly included = new Set<Path>();
  private readonly localDevices = new Set<number>();
  private readonly root: Path;
  private topIdentity?: string;

  /** `report` is told of each path that an update finds changed. */
  constructor(
    top: string,
    private readonly report: (path: Path) => void,
  ) {
    this.root = toPath(top);
  }

  kindOf = (path: Path): Kind | undefined => this.folders.get(folderOf(path))?.entries.get(lastPartOf(path));
  isClosed = (path: Path): boolean => this.folders.get(path)?.isClosed === true;

  /** Everything in the workspace that passes `test`. */
  async find(test: (path: Path, kind: Kind) => unknown): Promise<Path[]> {
    const found: Path[] = [];
    await inSlices(this.folders, ([folder, { entries }]) => {
      entries.forEach((kind, name) => {
        const path = pathIn(folder, name);
        if (test(path, kind)) found.push(path);
      });
    });
    return found;
  }

  /** Covers `path` from the next update on, though it lies deep in a folder of packages. */
  include(path: Path): void {
    for (let folder = folderOf(path); SHALLOW.test(folder) && !this.included.has(folder); folder = folderOf(folder)) {
      this.included.add(folder);
      this.touched.set(folder, 0);
    }
  }

  /** Looks at every folder's times, and has the next update list those that have changed or lost their watch. */
  findStaleFolders(): Promise<void> {
    return inSlices(this.folders, ([path, { stamp, watch }]) => {
      const stats = statFolder(this.locate(path), { followLink: !path });
      const hasLostWatch = this.isWatched && watch?.isOpen === false;
      if (!stats || !stamp || stamp !== settledStamp(stats) || hasLostWatch) this.toList.add(path);
    });
  }

  /** Resolves with the times of the events that it went by. */
  async update(): Promise<Map<Path, number>> {
    const touched = this.touched;
    this.touched = new Map();
    // No event tells that a folder above the top was moved.
    const top = statFolder(this.locate(''), { followLink: true });
    const identity = `${top?.dev} ${identityOf(top)}`;
    if (touched.delete('') || identity !== this.topIdentity) {
      this.drop('');
      this.toList.add('');
    }
    this.topIdentity = identity;
    await inSlices(touched.keys(), (path) => this.setEntry(path, kindAt(this.locate(path))));
    await inSlices(this.toList, (path) => {
      this.list(path);
      this.toList.delete(path);
    });
    return touched;
  }

  unwatch(): void {
    this.isWatched = false;
    for (const { watch } of this.folders.values()) watch?.close();
  }

  private locate = (path: Path): Buffer => bytesOf(`${this.root}/${path}`.replace(/(?<=.)\/$/, ''));
  private isListed = (folder: Path): boolean => !SHALLOW.test(folder) || this.included.has(folder);

  /** A folder of the same name may be another one now, so all that it held is read again. */
  private setEntry(path: Path, kind: Kind | undefined): void {
    const entries = this.folders.get(folderOf(path))?.entries;
    const name = lastPartOf(path);
    if (!entries || !(kind || entries.has(name))) return;
    this.drop(path);
    if (kind) entries.set(name, kind);
    else entries.delete(name);
    if (kind === 'folder' && this.isListed(path)) this.toList.add(path);
    this.report(path);
  }

  private drop(path: Path): void {
    const folder = this.folders.get(path);
    if (!folder) return;
    this.folders.delete(path);
    folder.watch?.close();
    for (const name of folder.entries.keys()) this.dropAndReport(pathIn(path, name));
  }

  private dropAndReport(path: Path): void {
    this.drop(path);
    this.report(path);
  }

  private list(path: Path): void {
    const location = this.locate(path);
    const stats = (!path || this.kindOf(path) === 'folder') && statFolder(location, { followLink: !path });
    if (!stats) {
      this.drop(path);
      return;
    }
    if (this.isWatched && !this.localDevices.has(stats.dev)) {
      if (canWatch(location)) this.localDevices.add(stats.dev);
      else this.unwatch();
    }
    // The watch comes first, so that whatever the listing misses has an event.
    const onEvent = (name: Path): void => void this.touched.set(name === '.' ? path : pathIn(path, name), Date.now());
    const watch = this.isWatched ? watchFolder(location, onEvent) : undefined;
    const listed = isClosed(stats) ? undefined : listFolder(location);
    if (this.isWatched && listed && !watch) this.unwatch();

    const old = this.folders.get(path);
    old?.watch?.close();
    const folder: Folder = {
      entries: listed ?? new Map(),
      stamp: settledStamp(stats),
      isClosed: isClosed(stats),
      watch,
    };
    this.folders.set(path, folder);
    if (folder.isClosed !== (old?.isClosed ?? false)) this.report(path);
    for (const [name, kind] of old?.entries ?? [])
      if (folder.entries.get(name) !== kind) this.dropAndReport(pathIn(path, name));
    for (const [name, kind] of folder.entries) {
      const child = pathIn(path, name);
      if (kind === 'folder' && !this.folders.has(child) && this.isListed(child)) this.toList.add(child);
      if (old?.entries.get(name) !== kind) this.report(child);
    }
  }
}
