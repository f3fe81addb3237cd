import type { ReplyTo } from '../../../../shared/protocol/commands.ts';
import { messageOf } from '../../../../shared/util/text.ts';
import { nameOf } from '../../files/paths.ts';
import type { Author } from '../log.ts';
import type { Recorder } from '../recorder.ts';
import { cannotRestore, type Plan, unrestorableIn } from './plan.ts';
import { putVersions } from './put-versions.ts';

const unreadable = (error: unknown): Plan => ({
  steps: [],
  ranCommands: false,
  unlisted: [`The checkpoints cannot be read, so no file was restored: ${messageOf(error)}.`],
});

/**
 * Undoes the author's changes from epoch `from` on. That is recorded as one more change, so it can be undone too.
 * If `commit` fails to store the rewind's event, the files are rolled back.
 */
export async function restore(
  recorder: Recorder,
  author: Author,
  from: number,
  overwrite: ReadonlySet<string>,
  commit: (report: ReplyTo<'rewind'>) => Promise<void>,
): Promise<ReplyTo<'rewind'>> {
  const plan = await recorder.plan(author.conversation, from).catch(unreadable);
  const { steps } = plan;
  const wanted = steps.filter(({ path, contested }) => !contested || overwrite.has(nameOf(path)));
  const paths = wanted.map(({ path }) => path);

  return recorder.transact(author, paths, { isRewind: true }, async (begin, recorded) => {
    const unsaved = new Set(wanted.filter(({ path, contested }) => contested && !recorded.has(path)));
    const moves = wanted
      .filter((step) => !unsaved.has(step))
      .map(({ path, current, original, since }) => ({ path, from: current, to: original, since }));
    const put = await begin(new Map(moves.map(({ path, to }) => [path, to])));
    const { done, failed } = await putVersions(recorder.repository, moves, put);
    for (const { path } of unsaved) failed.set(path, 'its present content could not be saved first');

    const settled = new Set([...done, ...failed.keys()]);
    const report = {
      restored: done.map(nameOf).sort(),
      kept: steps.filter(({ path }) => !settled.has(path)).map(({ path }) => nameOf(path)),
      unrestorable: [...unrestorableIn(plan), ...[...failed].map(([path, error]) => cannotRestore(path, error))],
    };
    await commit(report);
    return report;
  });
}
