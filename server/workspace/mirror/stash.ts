// Carries the stash both ways. The team can drop only its own entries from the user's list.
import { nameOf } from '../files/paths.ts';
import { type Pair, type Plan, rememberAsTeams } from './pair.ts';
import { listRefs } from './ref-store.ts';
import type { Side } from './side.ts';
import { untilChanged } from './stamps.ts';

/** Each entry's message by its commit, newest first. */
type Stash = Map<string, string>;

const readStash = (side: Side): Promise<Stash> =>
  untilChanged(
    side,
    'stash',
    () => ['logs/refs/stash', 'refs/stash', 'reftable'],
    async () => {
      if (!(await listRefs(side)).some(({ name }) => name === 'refs/stash')) return new Map();
      const lines = await side.lines([
        'log',
        '--walk-reflogs',
        '--no-show-signature',
        '--format=%H %gs',
        'refs/stash',
        '--',
      ]);
      return new Map(lines.map((line) => [line.slice(0, line.indexOf(' ')), line.slice(line.indexOf(' ') + 1)]));
    },
  );

const store = (side: Side, id: string, message = 'restored'): Promise<string> =>
  side.git(['update-ref', '--create-reflog', '-m', nameOf(message) || 'stash', 'refs/stash', id]);

async function drop(side: Side, id: string): Promise<void> {
  const ids = await side.lines(['rev-list', '--walk-reflogs', 'refs/stash', '--']);
  if (!ids.includes(id)) return;
  const dropped = /\((\w+)\)/.exec(await side.git(['stash', 'drop', `stash@{${ids.indexOf(id)}}`]))?.[1];
  // Git drops by position, and someone may have stashed just now.
  if (dropped && dropped !== id) await store(side, dropped);
}

/**
 * The user may have dropped an entry and pruned its commit, and git cannot work with a stash that has such an entry.
 * The copy's is then emptied, so that the sync fills it again from the user's.
 */
async function clearIfPruned({ copy, seen }: Pair, users: Stash): Promise<void> {
  const gone = seen.stash.copy.filter((id) => !users.has(id));
  const answers = gone.length > 0 ? await copy.lines(['cat-file', '--batch-check'], gone) : [];
  if (!answers.some((answer) => answer.endsWith(' missing'))) return;
  await copy.git(['update-ref', '-d', 'refs/stash']);
  seen.stash = { real: [], copy: [] };
}

export async function planStash(pair: Pair): Promise<Plan> {
  const { seen, note } = pair;
  const real = await readStash(pair.real);
  await clearIfPruned(pair, real);
  const copy = await readStash(pair.copy);
  const added = (now: Stash, last: string[], other: Stash): string[] =>
    [...now.keys()].filter((id) => !last.includes(id) && !other.has(id)).reverse();
  const dropped = (now: Stash, last: string[], other: Stash): string[] =>
    last.filter((id) => !now.has(id) && other.has(id));

  const [addedByTeam, addedByUser] = [added(copy, seen.stash.copy, real), added(real, seen.stash.real, copy)];
  const [droppedByTeam, droppedByUser] = [dropped(copy, seen.stash.copy, real), dropped(real, seen.stash.real, copy)];
  const teamsOwn = droppedByTeam.filter((id) => seen.teams.includes(id));

  async function apply(): Promise<void> {
    rememberAsTeams(pair, addedByTeam);
    for (const id of addedByTeam) await store(pair.real, id, copy.get(id));
    for (const id of teamsOwn) await drop(pair.real, id);
    for (const id of addedByUser) await store(pair.copy, id, real.get(id));
    for (const id of droppedByUser) await drop(pair.copy, id);
    if (teamsOwn.length < droppedByTeam.length) note("The user's own stash entries stay in their repository.");
    seen.stash = {
      real: [...real.keys(), ...addedByTeam].filter((id) => !teamsOwn.includes(id)),
      copy: [...copy.keys(), ...addedByUser].filter((id) => !droppedByUser.includes(id)),
    };
  }
  return { objects: addedByTeam, apply };
}
