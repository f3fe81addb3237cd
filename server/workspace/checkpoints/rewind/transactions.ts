// A change to many files, such as a rewind or a merge, happens whole or not at all. What it means to do is put on disk
// first, so that it can be taken back if it fails or its server dies.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { nanoid } from 'nanoid';
import type { Neighbours } from '../../../platform/data/neighbours.ts';
import {
  draftName,
  type Entry,
  isOlderThan,
  type Path,
  readEntry,
  removeEmptyParents,
  writeEntry,
} from '../../files/entries.ts';
import { readJson, writeJson } from '../../files/json-file.ts';
import { keep, type Version } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';
import type { Author } from '../log.ts';
import { type Put, putVersions } from './put-versions.ts';

export interface Intent extends Author {
  id: string;
  at: number;
  /** A rewind has happened once its event is stored. Anything else has happened once it has ended. */
  isRewind: boolean;
  files: { path: Path; before: Version; after: Version }[];
}

/** Declares the versions that files are about to get, and gives the way to write them. */
export type Begin = (targets: ReadonlyMap<Path, Version>) => Promise<Put>;

const folderIn = (directory: string): string => join(directory, 'transactions');

export const hasTransactions = (directory: string): boolean =>
  existsSync(folderIn(directory)) && readdirSync(folderIn(directory)).length > 0;

/** The transactions in one workspace. Each has a file, named for its server, until it has ended. */
export class Transactions {
  private readonly running = new Set<string>();

  constructor(
    private readonly repository: Repository,
    private readonly neighbours: Neighbours,
  ) {}

  /** One that is abandoned and not ended is found by `settleAbandoned`. */
  create(author: Author, isRewind: boolean): { begin: Begin; abandon(): void; end(): void } {
    const { directory, tree } = this.repository;
    const id = nanoid();
    const file = join(folderIn(directory), `${this.neighbours.self()}.${id}`);
    const abandon = (): void => void this.running.delete(id);

    const begin: Begin = async (targets) => {
      const intent: Intent = { ...author, id, at: Date.now(), isRewind, files: [] };
      for (const [path, after] of targets)
        intent.files.push({ path, before: await keep(directory, readEntry(tree, path, Infinity)), after });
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
      // A name with no server in it is the draft of such a file.
      if (!server) continue;
      if (server === this.neighbours.self() ? this.running.has(id) : this.neighbours.isAlive(server)) continue;
      const file = join(folderIn(directory), name);
      const intent = readJson<Intent | undefined>(file, undefined);
      if (intent) await settle(intent);
      rmSync(file, { force: true });
    }
  }
}

/** Undoes what a transaction wrote, except in files that someone has changed since. It is safe to repeat. */
export async function rollBack(repository: Repository, { id, at, files }: Intent): Promise<Map<Path, unknown>> {
  const { tree } = repository;
  const put = (path: Path, entry: Entry | null) => writeEntry(tree, path, entry, id);
  for (const folder of new Set(files.map(({ path }) => dirname(path)))) await put(join(folder, draftName(id)), null);
  const moves = files.map(({ path, before, after }) => ({ path, from: after, to: before, since: at }));
  const { failed } = await putVersions(repository, moves, put);
  // The crash may have come between making a folder and writing its file.
  for (const { path, before } of files)
    if (!before) removeEmptyParents(tree, path, (_, stats) => !isOlderThan(stats, at));
  return failed;
}
