// An isolated member works in a checkout, which is merged into the project when its result has been accepted.
import type { Feature, Host } from '../../app/feature.ts';
import type { AcceptedResult } from '../../team/ports.ts';
import type { Scope } from '../../team/tool.ts';
import { openApprovedContent } from '../approved/approved-content.ts';
import { createCheckpoints } from '../checkpoints/checkpoints.ts';
import { readJson, writeJson } from '../files/json-file.ts';
import { nameSome, type Path } from '../files/paths.ts';
import type { Version } from '../git/blobs.ts';
import { scan } from '../git/git-index.ts';
import { protectedPaths } from '../permissions/protected.ts';
import { type Checkout, checkoutOf, prefixOf } from './checkout.ts';
import { createCheckouts } from './checkouts.ts';
import { describeKept, droppedPackages, keepCommits, setAside, worthKeeping } from './leftovers.ts';
import { merge, refuseProtected } from './merge.ts';
import { updateMergeBase } from './merge-base.ts';

/** The latest merge of a member's work. It outlasts the checkout, in case a crash comes before the result is stored. */
interface Merged {
  round: number;
  remark: string;
}

/** What was done in a checkout. `changed` is relative to the workspace, and the rest to the whole checkout. */
async function workIn(checkout: Checkout) {
  await updateMergeBase(checkout);
  const found = await scan(checkout);
  const inner = prefixOf(checkout);
  const changed = new Map<Path, Version>();
  const unmerged = [...found.ignored];
  // Tests and builds change these, and one may be the user's own database.
  const ignoredCopies = new Set(checkout.ignoredCopies);
  for (const [path, version] of found.changed) {
    if (path.startsWith(inner) && !ignoredCopies.has(path)) changed.set(path.slice(inner.length), version);
    else unmerged.push(path);
  }
  const isNew = (folder: Path): boolean => !checkout.repositories.some(({ path }) => path === folder);
  const newRepositories = found.nested.filter(isNew).map((folder) => `${folder}.git`);
  return { changed, ignored: found.ignored, kept: worthKeeping(checkout, [...unmerged, ...newRepositories]) };
}

export function createIsolation(host: Host): Feature[] {
  const checkpoints = host.use(createCheckpoints);
  const approved = host.use(openApprovedContent);
  const checkouts = host.use(createCheckouts);

  async function mergeBack(scope: Scope, checkout: Checkout, { round, epoch, signal }: AcceptedResult) {
    const { conversation, project } = scope;
    const { changed, ignored, kept } = await workIn(checkout);
    const commits = await keepCommits(checkout, checkouts.noteCommitsIn(scope));
    const record = `${checkout.folder}.json`;
    let merged = readJson<Merged | undefined>(record, undefined);
    if (merged?.round !== round) {
      const paths = [...changed.keys()];
      signal.throwIfAborted();
      if (paths.length > 0 && scope.permissions === 'readonly')
        throw new Error(`The conversation is read-only, so nothing was merged. The work stays in ${checkout.tree}.`);
      const refusal = refuseProtected(project, paths, await protectedPaths(scope, host));
      if (refusal) return { conflict: refusal };
      const { result: conflict, note } = await checkpoints.record(project, { conversation, epoch }, paths, (begin) =>
        approved.guard(project, () => merge(checkout, project, changed, begin)),
      );
      if (conflict) return { conflict };

      const sentences = [
        paths.length > 0 ? `Merged into the project: ${nameSome(paths)}.` : 'There was nothing to merge.',
        ...(note ? [note] : []),
        ...commits.sentences,
        ...droppedPackages(checkout, ignored),
        ...describeKept(checkout, kept),
      ];
      merged = { round, remark: sentences.join(' ') };
      await writeJson(record, merged);
    }
    setAside(checkout, [...kept, ...commits.unpublished]);
    checkouts.remove(checkout);
    return { remark: merged.remark };
  }

  const isolation: Feature = {
    equip(scope) {
      const checkout = checkoutOf(scope);
      if (!checkout) return {};
      const onAccepted = (result: AcceptedResult) =>
        checkouts.alone(scope, async () => (checkoutOf(scope) ? mergeBack(scope, checkout, result) : {}));
      return { news: { checkout: describe(scope, checkout) }, onAccepted: scope.ownsCheckout ? onAccepted : undefined };
    },
  };
  return [checkouts, isolation];
}

function describe({ ownsCheckout, project }: Scope, { at, branch, leftOut, large }: Checkout): string {
  const when = ownsCheckout ? 'you give your result' : 'the member that it was made for gives its result';
  return [
    `You work in an isolated checkout on the branch ${branch}: a copy of ${project} as it was at ${at}, with dependencies of its own.`,
    `Its files are merged into the project when ${when}, with no need to commit. Ignored files are not. Commits are kept on the branch. They leave out the files that the project's git does not track yet, unless you \`git add -f\` one.`,
    ...(leftOut.length > 0
      ? [`Ignored or sensitive, so a command gets these only through \`read\`: ${nameSome(leftOut)}.`]
      : []),
    ...(large.length > 0 ? [`Too large to copy or merge, so only commands can read them: ${nameSome(large)}.`] : []),
  ].join(' ');
}
