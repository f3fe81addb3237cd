// A change to many files, such as a rewind or a merge, happens whole or not at all. Its intent is written to disk
// first, so that it can be rolled back if it fails or its server dies.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { nanoid } from 'nanoid';
import type { Neighbours } from '../../../platform/data/neighbours.ts';
import { readEntry, writeEntry } from '../../files/entries.ts';
import { readJson, writeJson } from '../../files/json-file.ts';
import { namesIn, type Path } from '../../files/paths.ts';
import { storeEntry, type Version } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';
import type { Author } from '../log.ts';
import type { Put } from './put-versions.ts';

export interface Intent extends Author {
  id: string;
  at: number;
  /** A rewind is committed once its event is stored. Anything else is committed once it has ended. */
  isRewind: boolean;
  files: { path: Path; before: Version; after: Version }[];
}

/** Declares the versions that files are about to get, and resolves with a function that writes them. */
export type BeginTransaction = (targets: ReadonlyMap<Path, Version>) => Promise<Put>;

const folderIn = (directory: string): string => join(directory, 'transactions');

export const hasTransactions = (directory: string): boolean => namesIn(folderIn(directory)).length > 0;

/** The transactions in one workspace. Each has a file, named for its server, until it has ended. */
export class Transactions {
  private readonly running = new Set<string>();

  constructor(
    private readonly repository: Repository,
    private readonly neighbours: Neighbours,
  ) {}

  /** One that is abandoned and not ended is found by `settleAbandoned`. */
  create(author: Author, isRewind: boolean): { begin: BeginTransaction; abandon(): void; end(): void } {
    const { directory, tree } = this.repository;
    const id = nanoid();
    const file = join(folderIn(directory), `${this.neighbours.self()}.${id}`);
    const abandon = (): void => void this.running.delete(id);

    const begin: BeginTransaction = async (targets) => {
      const intent: Intent = { ...author, id, at: Date.now(), isRewind, files: [] };
      for (const [path, after] of targets)
        intent.files.push({ path, before: await storeEntry(directory, readEntry(tree, path, Infinity)), after });
      if (targets.size > 0) {
        this.running.add(id);
        mkdirSync(dirname(file), { recursive: true });
        await writeJson(file, intent);
      }
      return (path, entry) => writeEntry(tree, path, entry, id);
    };
    function end(): void {
      rmSync(file, { force: true });
      abandon();
    }
    return { begin, abandon, end };
  }

  /** Hands `settle` each transaction that nobody will finish, and then forgets it. */
  async settleAbandoned(settle: (intent: Intent) => Promise<void>): Promise<void> {
    const { directory, tree } = this.repository;
    // A workspace that was moved away may come back.
    if (!hasTransactions(directory) || !existsSync(tree)) return;
    for (const name of readdirSync(folderIn(directory))) {
      const [server = '', id = ''] = name.split('.');
      // A name with no server in it is a temporary file.
      if (!server) continue;
      const isRunning = server === this.neighbours.self() ? this.running.has(id) : this.neighbours.isAlive(server);
      if (isRunning) continue;
      const file = join(folderIn(directory), name);
      const intent = readJson<Intent | undefined>(file, undefined);
      if (intent) await settle(intent);
      rmSync(file, { force: true });
    }
  }
}
