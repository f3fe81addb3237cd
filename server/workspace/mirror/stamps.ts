// Tells from a few calls of `stat` that nothing has happened in a git directory, which is the case for most commands.
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import type { Path } from '../files/paths.ts';
import { settlesAt, TICK_MS } from '../files/stamps.ts';
import type { Side } from './side.ts';

/**
 * Returns a function that says whether any of these files and folders may have changed since it was returned.
 * To wait for the clock's next tick costs less than to ask git again later.
 */
export async function watchForChange(side: Side, names: readonly Path[]): Promise<() => boolean> {
  const stampsNow = (): string[] => names.map((name) => side.stamp(name));
  const stamps = stampsNow();
  const times = stamps.filter(Boolean).map((stamp) => Number(stamp.split(' ')[2]));
  const wait = times.reduce((longest, time) => Math.max(longest, settlesAt(time) - Date.now()), 0);
  if (wait > TICK_MS + 1) return () => true;
  if (wait > 0) await sleep(wait);
  return () => stampsNow().some((stamp, index) => stamp !== stamps[index]);
}

export const foldersIn = (side: Side, folder: Path): Path[] => [
  folder,
  ...side.listAll(folder).filter((name) => name.endsWith('/')),
];

const answers = new LRUCache<string, { hasChanged(): boolean; answer: unknown }>({ max: 1000 });
const inTurn = keyedMutex();

/** Asks git again only when one of the files that its answer comes from has changed. */
export function untilChanged<Answer>(
  side: Side,
  question: string,
  sources: () => Path[],
  ask: () => Promise<Answer>,
): Promise<Answer> {
  const key = `${side.folder}\0${question}`;
  return inTurn(async () => {
    const last = answers.get(key);
    if (last && !last.hasChanged()) return last.answer as Answer;
    const hasChanged = await watchForChange(side, sources());
    const answer = await ask();
    answers.set(key, { hasChanged, answer });
    return answer;
  }, [key]);
}
