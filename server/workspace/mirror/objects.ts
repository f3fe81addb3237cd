// Carries new objects to the user's repository. The copy needs none carried in, since it reads the user's in place.
import { createHash, randomUUID } from 'node:crypto';
import { constants, createReadStream, createWriteStream, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { tempNameOf } from '../files/disk.ts';
import type { Path } from '../files/paths.ts';
import type { Pair } from './pair.ts';
import { listRefs } from './ref-store.ts';

/** As in git, a pack with fewer objects than this is stored loose. */
const UNPACK_LIMIT = 100;
const LFS_FILE = /^lfs\/objects\/(\w\w)\/(\w\w)\/\1\2[\da-f]{60}$/;

/** Sends these objects and all that they refer to. The receiving git works out each id again, so none can be forged. */
export async function sendObjects(pair: Pair, ids: readonly string[]): Promise<void> {
  const { real, copy } = pair;
  if (ids.length === 0) return;
  const known = new Set((await listRefs(real)).map(({ id }) => id));
  const wanted = [...new Set(ids)].filter((id) => !known.has(id));
  if (wanted.length === 0) return;

  const input = [...wanted, ...[...known].map((id) => `^${id}`)].map((line) => `${line}\n`).join('');
  const pack = await copy.git(['pack-objects', '--revs', '--local', '--missing=allow-any', '--stdout', '-q'], {
    input,
  });
  const count = Buffer.from(pack.slice(8, 12), 'latin1').readUInt32BE();
  if (count > 0)
    await real.git(count < UNPACK_LIMIT ? ['unpack-objects', '-q'] : ['index-pack', '--stdin'], { input: pack });

  for (const name of copy.listAll('lfs/objects/'))
    if (LFS_FILE.test(name) && !real.stat(name)) await sendLfsFile(pair, name);
}

/** Git LFS names a file by its hash. One that does not match is still being written, or is forged. */
async function sendLfsFile({ real, copy }: Pair, name: Path): Promise<void> {
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = constants;
  const source = await copy.hold(name, (file) => open(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  await real.hold(name, async (file) => {
    const temp = join(dirname(file.toString()), tempNameOf(randomUUID()));
    try {
      await pipeline(source.createReadStream(), createWriteStream(temp, { flags: 'wx' }));
      const hash = createHash('sha256');
      await pipeline(createReadStream(temp), hash);
      if (hash.digest('hex') === basename(name)) renameSync(temp, file);
    } finally {
      rmSync(temp, { force: true });
    }
  });
}
