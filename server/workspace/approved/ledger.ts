// What all processes on a data folder know together: which folders are guarded, and in which a command may be running.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { writePrivately } from '../../platform/data/write-privately.ts';
import { namesIn } from '../files/paths.ts';
import { type Stamp, stampOf } from '../files/stamps.ts';
import { idOf } from './versions.ts';

const LOCK_TIMEOUT_MS = 5000;

export interface FolderInfo {
  root: string;
  /** Identifies the folder after a move. */
  folderId?: string;
  /** When a command was first given this folder to write in. */
  commandsSince?: number;
}

/** Says that a command may be writing in `tree`. It is a file, so it outlasts a server that is killed. */
export interface Mark {
  name: string;
  server: string;
  tree: string;
}

const keyOf = (root: string): string => idOf(root).slice(0, 32);

export type Ledger = ReturnType<typeof openLedger>;

/** It makes no file until it is first locked. */
export function openLedger(folder: string) {
  const [infos, marks] = [join(folder, 'folders'), join(folder, 'running')];
  let listed: { stamp: Stamp; folders: Map<string, FolderInfo> } | undefined;
  let db: Database.Database | undefined;
  let isLocked = false;
  let marksMade = 0;
  const lastMarkOf = (tree: string): string => join(folder, keyOf(tree), 'last-command');

  /** By root. The same object for as long as nothing has changed. */
  function folders(): ReadonlyMap<string, FolderInfo> {
    const stamp = stampOf(infos);
    if (listed?.stamp === stamp) return listed.folders;
    const files = namesIn(infos).filter((name) => name.endsWith('.json'));
    const all = files.flatMap(
      (name): FolderInfo => unlessFails(() => JSON.parse(readFileSync(join(infos, name), 'utf8'))) ?? [],
    );
    listed = { stamp, folders: new Map(all.map((info) => [info.root, info])) };
    return listed.folders;
  }

  function open(): Database.Database {
    mkdirSync(marks, { recursive: true, mode: 0o700 });
    const opened = new Database(join(folder, 'lock'));
    opened.exec(`PRAGMA busy_timeout = ${LOCK_TIMEOUT_MS}; PRAGMA journal_mode = OFF`);
    return opened;
  }

  return {
    folders,

    /** Where a guarded folder's record and contents are kept. */
    placeOf: (root: string): string => join(folder, keyOf(root)),

    list: (info: FolderInfo): void => writePrivately(join(infos, `${keyOf(info.root)}.json`), JSON.stringify(info)),

    forget(root: string): void {
      rmSync(join(infos, `${keyOf(root)}.json`), { force: true });
      rmSync(join(folder, keyOf(root)), { recursive: true, force: true });
    },

    /**
     * Runs `job` while no other process changes a record or starts a command. It blocks, because loaders cannot wait.
     * The lock is SQLite's, which the system releases however a process ends.
     */
    locked<Result>(job: () => Result): Result {
      if (isLocked) return job();
      db ??= open();
      db.exec('BEGIN EXCLUSIVE');
      isLocked = true;
      try {
        return job();
      } finally {
        isLocked = false;
        db.exec('ROLLBACK');
      }
    },

    marks(): Mark[] {
      const names = db ? readdirSync(marks) : namesIn(marks);
      const roots = new Map(names.length > 0 ? [...folders().keys()].map((root) => [keyOf(root), root]) : []);
      return names.flatMap((name) => {
        const [server = '', key = ''] = name.split('.');
        const tree = roots.get(key);
        return tree ? [{ name, server, tree }] : [];
      });
    },

    /** Only while locked, and for a tree that is listed. */
    mark(server: string, tree: string): Mark {
      const name = `${server}.${keyOf(tree)}.${++marksMade}`;
      writeFileSync(join(marks, name), '');
      return { name, server, tree };
    },

    /** The last mark is kept for its time. Another server may have cleared an abandoned one first. */
    unmark: ({ name, tree }: Mark): void => unlessFails(() => renameSync(join(marks, name), lastMarkOf(tree))),

    lastCommandEnd: (tree: string): number => statSync(lastMarkOf(tree), { throwIfNoEntry: false })?.ctimeMs ?? 0,

    close(): void {
      db?.close();
      db = undefined;
    },
  };
}
