// Who wrote which lines of a file, worked out from the versions that its changes left.
import type { FileDiff } from '../../../../shared/api/changes.ts';
import { readEntry } from '../../files/entries.ts';
import { MAX_STORED_BYTES, type Version, withEntries } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';
import type { Step } from '../rewind/plan.ts';
import { hunksOf } from './hunks.ts';

/** Only this many of a file's latest changes of hands are followed. */
const MAX_TURNS = 20;

/** By line, counted from 0. */
type Authors = (string | undefined)[];

/** The latest comes last. */
export const agentsOf = ({ changes }: Step): string[] =>
  [...new Set(changes.flatMap(({ agent }) => agent ?? []).reverse())].reverse();

async function follow(authors: Authors, before: string, after: string, agent?: string): Promise<Authors> {
  const next: Authors = [];
  let old = 0;
  const keepUntil = (line: number): void => {
    while (next.length < line) next.push(authors[old++]);
  };
  for (const { newStart, newLines, oldLines } of await hunksOf(before, after, 0)) {
    keepUntil(newStart - 1);
    for (let count = 0; count < newLines; count++) next.push(agent);
    old += oldLines;
  }
  keepUntil(next.length + authors.length - old);
  return next;
}

/** Undefined if there is nobody to tell apart. */
export async function blame({ directory, tree }: Repository, step: Step): Promise<FileDiff['authors']> {
  if (agentsOf(step).length < 2) return undefined;
  // What differs between one agent's last version and the next one's first is somebody else's.
  const turns = step.changes.flatMap(
    ({ agent, before, after = null }, at, all): { agent?: string; version: Version }[] => [
      ...(at === 0 || all[at - 1]?.agent !== agent ? [{ version: before }] : []),
      ...(at === all.length - 1 || all[at + 1]?.agent !== agent ? [{ agent, version: after }] : []),
    ],
  );
  let [authors, text]: [Authors, string] = [[], ''];
  for await (const [{ agent }, load] of withEntries(directory, turns.slice(-2 * MAX_TURNS), ({ version }) => version)) {
    const next = (await load())?.bytes.toString() ?? '';
    [authors, text] = [await follow(authors, text, next, agent), next];
  }
  authors = await follow(authors, text, readEntry(tree, step.path, MAX_STORED_BYTES)?.bytes.toString() ?? '');

  const runs: NonNullable<FileDiff['authors']> = [];
  for (const [index, agent] of authors.entries()) {
    const last = runs.at(-1);
    if (last && last.agent === agent && last.to === index) last.to++;
    else if (agent) runs.push({ agent, from: index + 1, to: index + 1 });
  }
  return runs;
}
