// Finds the guarded files of a folder as they are on disk. A link is content, and what it leads to is guarded too.
import { readdirSync, type Stats } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { codeOf } from '../../platform/system-errors.ts';
import { isFileOrLink, LINK, readEntry } from '../files/entries.ts';
import { isInside, toPath, tryLstat } from '../files/paths.ts';
import { ownStampOf, type Stamp } from '../files/stamps.ts';
import { linkOnDisk, unguardedLink } from './files.ts';
import { follow, nameIn, type Reach } from './reach.ts';
import type { FolderRecord } from './record.ts';
import { isPassedOver, type Source } from './sources.ts';
import { type Contents, idOf, type Version } from './versions.ts';

const MAX_FILE_BYTES = 10 * 2 ** 20;
/** For each source. */
const MAX_PATHS = 50_000;
const MAX_BYTES = 200 * 2 ** 20;

interface Found {
  version: Version;
  stamp: Stamp;
  /** By `performance.now()`. */
  readAt: number;
}

export interface Scan {
  found: Map<string, Found>;
  reach: Reach;
  /** By absolute path, everything else that the result depends on: folders, and paths where nothing is. */
  folders: Map<string, Stamp>;
}

interface Options {
  sources: Source[];
  contents: Contents;
  dataFolder: string;
  /** A file that has the same stamp as in here is not read again. */
  known?: Map<string, Found>;
}

const unreadable = (fault: string, { size, mtimeMs }: Stats): Version => ({
  id: idOf(`${fault} ${size} ${mtimeMs}`),
  mode: 0,
  fault,
});

const faultOf = (error: unknown): string =>
  codeOf(error) === 'EACCES' ? 'permission to read it is denied' : 'it changed while it was read';

export function scan({ root, approved }: FolderRecord, { sources, contents, dataFolder, known }: Options): Scan {
  const { found, reach, folders }: Scan = {
    found: new Map(),
    reach: { tops: new Map(), ways: new Map() },
    folders: new Map(),
  };
  const approvedLinks = new Map(
    [...approved]
      .filter(([, { mode }]) => mode === LINK)
      .map(([name, version]) => [join(root, name), contents.read(version).toString()]),
  );
  const entered = new Set<string>();
  const left = { paths: 0, bytes: 0 };

  function read(name: string, stats: Stats): Version | undefined {
    if (!isFileOrLink(stats)) return unreadable('it is not a regular file', stats);
    if (stats.size > MAX_FILE_BYTES) return unreadable('it is larger than 10 MB', stats);
    if (left.bytes < 0) return unreadable('the files around it are too large', stats);
    let entry: ReturnType<typeof readEntry>;
    try {
      entry = readEntry(root, toPath(name), MAX_FILE_BYTES);
    } catch (error) {
      return unreadable(faultOf(error), stats);
    }
    return entry ? contents.keep(entry) : undefined;
  }

  /** Notes what is at `name`, and gives the names in it if it is a folder to `enter`. */
  function look(name: string, enter: boolean): string[] {
    const path = join(root, name);
    if (found.has(name) || entered.has(name)) return [];
    const [stamp, readAt] = [ownStampOf(path), performance.now()];
    const stats = tryLstat(path);
    const note = (version?: Version) =>
      version ? found.set(name, { version, stamp, readAt }) : folders.set(path, stamp);
    if (!stats || !(enter || stats.isSymbolicLink())) note();
    else if (!stats.isDirectory()) {
      left.bytes -= Math.min(stats.size, MAX_FILE_BYTES);
      const last = known?.get(name);
      if (last?.stamp === stamp && !last.version.fault) found.set(name, last);
      else note(read(name, stats));
    } else if (left.paths < 0) note(unreadable('the folders around it hold too many files', stats));
    else {
      entered.add(name);
      try {
        const names = readdirSync(path);
        left.paths -= names.length;
        note();
        return names.map((inner) => join(name, inner));
      } catch (error) {
        note(unreadable(faultOf(error), stats));
      }
    }
    return [];
  }

  function add({ path: source, kind }: Source): void {
    // A git directory is Muster's concern only where a source names it outright.
    const isOpen = (name: string) => source.startsWith('.git/') || source === '.git' || !/(^|\/)\.git(\/|$)/.test(name);
    function guardedName(path: string): string | undefined {
      const name = nameIn(root, path);
      return name !== undefined && isOpen(name) && !isInside(dataFolder, path) ? name : undefined;
    }
    // An approved link still counts when the disk has another in its place, since Muster goes on following it.
    const stepWith = (linkAt: (path: string) => string | undefined) => (path: string) => {
      const name = guardedName(path);
      if (!name) return unguardedLink(root, path);
      if (!reach.ways.has(name)) reach.ways.set(name, kind);
      look(name, false);
      return linkAt(path);
    };
    const steps = [stepWith(linkOnDisk), stepWith((path) => approvedLinks.get(path))];

    Object.assign(left, { paths: MAX_PATHS, bytes: MAX_BYTES });
    const paths = new Set([isAbsolute(source) ? source : join(root, source)]);
    for (const path of paths) {
      for (const step of steps) {
        const real = unlessFails(() => follow(path, step));
        const top = real && guardedName(real);
        if (top === undefined || reach.tops.has(top)) continue;
        reach.tops.set(top, kind);
        for (const link of approvedLinks.keys()) if (isInside(join(root, top), link)) paths.add(link);
        const names = [top];
        for (const name of names) {
          for (const inner of look(name, true))
            if (!isPassedOver(inner, kind) && guardedName(join(root, inner))) names.push(inner);
          if (found.get(name)?.version.mode === LINK) paths.add(join(root, name));
        }
      }
    }
  }

  sources.forEach(add);
  return { found, reach, folders };
}
