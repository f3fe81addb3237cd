// Carries new objects to the user's repository. The copy needs none carried in, since it reads the user's in place.
import { createHash, randomUUID } from 'node:crypto';
import { constants, createReadStream, createWriteStream, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { tempNameOf } from '../files/disk.ts';
import type { Path } from '../files/paths.ts';
import { sendPack } from '../git/packs.ts';
import { isObjectId, type Pair, rememberAsTeams } from './pair.ts';
import { listRefs } from './ref-store.ts';
import type { Side } from './side.ts';

const LFS_FILE = /^lfs\/objects\/(\w\w)\/(\w\w)\/\1\2[\da-f]{60}$/;

/** The commits at which a shallow clone's history stops. */
const boundaryOf = (side: Side): string[] => (side.text('shallow') ?? '').split('\n').filter(isObjectId);

/** In a partial clone, such a pack came from a remote that promises the objects which it leaves out. */
const hasPromisorPack = (side: Side): boolean => side.list('objects/pack/').some((name) => name.endsWith('.promisor'));

/** Sends these objects and all that they refer to. */
export async function sendObjects(pair: Pair, ids: readonly string[]): Promise<void> {
  const { real, copy } = pair;
  if (ids.length === 0) return;
  const known = new Set((await listRefs(real)).map(({ id }) => id));
  const wanted = [...new Set(ids)].filter((id) => !known.has(id));
  if (wanted.length === 0) return;

  const [users, teams] = [boundaryOf(real), boundaryOf(copy)];
  // Once the team has deepened a shallow clone, the user no longer has all that their refs lead to in the copy.
  const excluded = users.every((id) => teams.includes(id)) ? [...known] : [];
  await sendPack({
    from: (args, how) => copy.git(args, how),
    to: (args, how) => real.git(args, how),
    revisions: [...wanted, ...excluded.map((id) => `^${id}`)],
    scratch: pair.scratch,
    isPromised: hasPromisorPack(real) && hasPromisorPack(copy),
  });
  if (users.length > 0) await extendBoundary(pair, users, teams);

  for (const name of copy.listAll('lfs/objects/'))
    if (LFS_FILE.test(name) && !real.stat(name)) await sendLfsFile(pair, name);
}

/** Those of the commits whose history the user's repository has without gaps. It notes the new ones as the team's. */
export async function withWholeHistory(pair: Pair, tips: string[]): Promise<string[]> {
  if (tips.length === 0) return [];
  try {
    const listing = ['rev-list', '--objects', '--missing=allow-promisor', '--stdin', '--not', '--all'];
    rememberAsTeams(pair, (await pair.real.lines(listing, tips)).filter(isObjectId));
    return tips;
  } catch {
    if (tips.length === 1) return [];
    const half = tips.length >> 1;
    return [
      ...(await withWholeHistory(pair, tips.slice(0, half))),
      ...(await withWholeHistory(pair, tips.slice(half))),
    ];
  }
}

/** After a shallow fetch. No commit of the user's history is added, since that would cut off its parents. */
async function extendBoundary(pair: Pair, users: string[], teams: string[]): Promise<void> {
  const news = teams.filter((id) => !users.includes(id));
  const history = new Set(news.length > 0 ? await pair.real.lines(['rev-list', '--all', '--reflog']) : []);
  const added = news.filter((id) => !history.has(id));
  if (added.length === 0) return;
  await pair.real.write('shallow', [...users, ...added].map((id) => `${id}\n`).join(''));
  // If it came back in, it would undo a deepening.
  pair.seen.files['in shallow'] = { real: pair.real.stamp('shallow'), copy: '' };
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
