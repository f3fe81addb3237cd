// Moves objects from one repository to another.
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { GitOptions } from './git.ts';

/** As in git, a pack with fewer objects than this is stored loose. */
const UNPACK_LIMIT = 100;
const COUNT_OFFSET = 8;
const timeoutMs = 15 * 60_000;

/** Runs git in one repository. */
type Git = (args: string[], how: GitOptions) => Promise<unknown>;

interface Transfer {
  from: Git;
  to: Git;
  /** What to send, as `git rev-list` takes it. */
  revisions: readonly string[];
  /** A folder of Muster's own. The pack passes through a file there, since it may not fit in memory. */
  scratch: string;
  /** A partial clone's remote promises the objects that the pack leaves out. */
  isPromised?: boolean;
}

/** The receiving git works out each id again, so none can be forged. `git fetch` would obey the user's remotes and hooks. */
export async function sendPack({ from, to, revisions, scratch, isPromised }: Transfer): Promise<void> {
  const file = join(scratch, `${randomUUID()}.pack`);
  const [writing, reading] = [openSync(file, 'wx', 0o600), openSync(file, 'r')];
  try {
    // Without a name, it does not outlast a crash.
    rmSync(file);
    const input = revisions.map((line) => `${line}\n`).join('');
    const packing = ['pack-objects', '--revs', '--local', '--missing=allow-any', '--stdout', '-q'];
    await from(packing, { input, stdout: writing, timeoutMs });

    const field = Buffer.alloc(4);
    readSync(reading, field, { position: COUNT_OFFSET });
    const count = field.readUInt32BE();
    const indexing = ['index-pack', '--stdin', ...(isPromised ? ['--promisor'] : [])];
    const receiving = count < UNPACK_LIMIT && !isPromised ? ['unpack-objects', '-q'] : indexing;
    if (count > 0) await to(receiving, { stdin: reading, timeoutMs });
  } finally {
    closeSync(writing);
    closeSync(reading);
  }
}
