// Tells from a few calls of `stat` that nothing has happened in a git directory, which is the case for most commands.
import { LRUCache } from 'lru-cache';
import type { Path } from '../files/paths.ts';
import type { Side } from './side.ts';

/** A second change within one tick of a disk's clock leaves the same time. Some disks count whole seconds. */
const tickOf = (time: number): number => (time % 1000 === 0 ? 2000 : 12);

/** Returns a function that says whether any of these files and folders may have changed since now. */
export function watchForChange(side: Side, names: readonly Path[]): () => boolean {
  const stampsNow = (): string[] => names.map((name) => side.stamp(name));
  const stamps = stampsNow();
  const times = stamps.map((stamp) => Number(stamp.split(' ')[2]));
  if (times.some((time) => Math.abs(Date.now() - time) < tickOf(time))) return () => true;
  return () => stampsNow().some((stamp, index) => stamp !== stamps[index]);
}

export const foldersIn = (side: Side, folder: Path): Path[] => [
  folder,
  ...side.listAll(folder).filter((name) => name.endsWith('/')),
];

const answers = new LRUCache<string, { hasChanged(): boolean; answer: unknown }>({ max: 1000 });

/** Asks git again only when one of the files that its answer comes from has changed. */
export async function untilChanged<Answer>(
  side: Side,
  question: string,
  sources: () => Path[],
  ask: () => Promise<Answer>,
): Promise<Answer> {
  const key = `${side.folder}\0${question}`;
  const last = answers.get(key);
  if (last && !last.hasChanged()) return last.answer as Answer;
  const hasChanged = watchForChange(side, sources());
  const answer = await ask();
  answers.set(key, { hasChanged, answer });
  return answer;
}
