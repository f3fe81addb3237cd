import type { ReplyTo } from '../../shared/commands.ts';
import { isSame, MAX_KEPT_BYTES, versionOf, withEntries } from './blobs.ts';
import { isOlderThan, nameOf, type Path, readEntry, removeEmptyParents, writeEntry } from './entries.ts';
import type { Author } from './log.ts';
import { cannotRestore } from './plan.ts';
import type { Recorder } from './recorder.ts';

/** Takes back the author's changes from epoch `from` on. That is one more change, so it can be taken back too. */
export async function restore(
  recorder: Recorder,
  author: Author,
  from: number,
  overwrite: ReadonlySet<string>,
): Promise<ReplyTo<'rewind'>> {
  const { directory, tree } = recorder.repository;
  const { steps, unrestorable } = await recorder.plan(author.conversation, from);
  const wanted = steps.filter(({ path, contested }) => !contested || overwrite.has(nameOf(path)));
  const kept = new Set(steps.map(({ path }) => path));
  const restored: string[] = [];

  async function writeAll(recorded: Set<Path>): Promise<void> {
    // Removals go first, since a file may have to take the place of a folder, or a folder that of a file.
    const ordered = wanted.toSorted((a, b) => Number(a.original !== null) - Number(b.original !== null));
    for await (const [step, load] of withEntries(directory, ordered, ({ original }) => original)) {
      const { path, current, since } = step;
      try {
        if (step.contested && !recorded.has(path)) throw new Error('its present content could not be saved first');
        const entry = await load();
        if (!isSame(current, versionOf(readEntry(tree, path, MAX_KEPT_BYTES)))) continue;
        await writeEntry(tree, path, entry);
        if (!entry) removeEmptyParents(tree, path, (_, stats) => !isOlderThan(stats, since));
        restored.push(nameOf(path));
      } catch (error) {
        unrestorable.push(cannotRestore(path, error));
      }
      kept.delete(path);
    }
  }
  const paths = wanted.map(({ path }) => path);
  await recorder.write(author, paths, writeAll);
  return { restored: restored.sort(), kept: [...kept].map(nameOf), unrestorable };
}
