// Every command needs to know where the key files and repositories are. A folder is read again only when it has changed.
import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { codeOf } from '../../platform/system-errors.ts';
import { isSensitive } from '../files/sensitive.ts';

/** Packages bring certificates and test keys that they need, and that are nobody's secret. */
const SKIPPED = new Set(['node_modules', 'site-packages']);
/** A change within one tick of a disk's clock would not show, so a folder that changed more recently is not cached. */
const TICK_MS = 2000;
const YIELD_EVERY_MS = 5;

/** Absolute paths. */
export interface WalkResult {
  /** The files and the links whose names say that they hold credentials. */
  files: string[];
  links: string[];
  /** Whatever is named `.git`. */
  gits: string[];
  /** Folders that their owner may not search. A command could open one with chmod. */
  closed: string[];
}

interface Folder {
  stamp?: string;
  folders: string[];
  found: { kind: keyof WalkResult; path: string }[];
}

function statFolder(top: string, path: string): Stats {
  const flags = constants.O_RDONLY | constants.O_DIRECTORY | (path === top ? 0 : constants.O_NOFOLLOW);
  try {
    // Opening it makes a network's file system ask its server.
    const descriptor = openSync(path, flags);
    const stats = fstatSync(descriptor);
    closeSync(descriptor);
    return stats;
  } catch (error) {
    if (codeOf(error) === 'EACCES') return lstatSync(path);
    throw error;
  }
}

function read(top: string, path: string, known?: Folder): Folder {
  const { ino, ctimeMs, uid, mode } = statFolder(top, path);
  const stamp = `${ino} ${ctimeMs}`;
  if (known?.stamp === stamp) return known;

  const folder: Folder = { stamp: Date.now() - ctimeMs > TICK_MS ? stamp : undefined, folders: [], found: [] };
  const isClosed = uid === process.getuid?.() && (mode & 0o500) !== 0o500;
  if (isClosed) return { ...folder, found: [{ kind: 'closed', path }] };
  const within = path.slice(top.length);
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    const { name } = entry;
    if (name === '.git') folder.found.push({ kind: 'gits', path: join(path, name) });
    else if (entry.isDirectory()) {
      if (!SKIPPED.has(name)) folder.folders.push(join(path, name));
    } else if (isSensitive(`${within}/${name}`) && (entry.isFile() || entry.isSymbolicLink()))
      folder.found.push({ kind: entry.isFile() ? 'files' : 'links', path: join(path, name) });
  }
  return folder;
}

const walks = new LRUCache<string, Map<string, Folder>>({ max: 32 });

export async function walk(top: string, signal: AbortSignal): Promise<WalkResult> {
  const [last, folders] = [walks.get(top), new Map<string, Folder>()];
  const waiting = [top];
  for (let path = waiting.pop(), yieldedAt = performance.now(); path; path = waiting.pop()) {
    try {
      folders.set(path, read(top, path, last?.get(path)));
    } catch (error) {
      // It is gone, or a command cannot read it either.
      if (!['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'EPERM', 'ENAMETOOLONG'].includes(codeOf(error) ?? '')) throw error;
    }
    for (const folder of folders.get(path)?.folders ?? []) waiting.push(folder);
    if (performance.now() - yieldedAt < YIELD_EVERY_MS) continue;
    await yieldToEventLoop(undefined, { signal });
    yieldedAt = performance.now();
  }
  walks.set(top, folders);
  const result: WalkResult = { files: [], links: [], gits: [], closed: [] };
  for (const { found } of folders.values()) for (const { kind, path } of found) result[kind].push(path);
  return result;
}
