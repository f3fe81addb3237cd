// An isolated member works in a checkout, which is merged into the project when its result has been accepted.
import type { Feature, Host } from '../../app/feature.ts';
import type { AcceptedResult } from '../../team/ports.ts';
import type { Scope } from '../../team/tool.ts';
import { openApprovedContent } from '../approved/approved-content.ts';
import { createCheckpoints } from '../checkpoints/checkpoints.ts';
import { readJson, writeJson } from '../files/json-file.ts';
import { nameSome } from '../files/paths.ts';
import { protectedPaths } from '../permissions/protected.ts';
import { type Checkout, checkoutOf, teamFolderOf } from './checkout.ts';
import { createCheckouts } from './checkouts.ts';
import { DELETED_UNMERGED, describeCheckout, describeReplaced } from './describe.ts';
import { describeKept, droppedPackages, keepCommits, setAside } from './leftovers.ts';
import { merge, refuseProtected } from './merge.ts';
import { workIn } from './work.ts';

/** The latest merge of a member's work. It outlasts the checkout, in case a crash comes before the result is stored. */
interface Merged {
  round: number;
  remark: string;
}

export function createIsolation(host: Host): Feature[] {
  const checkpoints = host.use(createCheckpoints);
  const approved = host.use(openApprovedContent);
  const checkouts = host.use(createCheckouts);
  checkpoints.openCheckoutsWith(checkouts.reopen);

  async function mergeBack(scope: Scope, checkout: Checkout, { round, epoch, signal }: AcceptedResult) {
    const { conversation, agent, project } = scope;
    const target = teamFolderOf(scope);
    const { changed, ignored, kept } = await workIn(checkout);
    const commits = await keepCommits(checkout, checkouts.noteCommitsIn(scope));
    const record = `${checkout.folder}.json`;
    let merged = readJson<Merged | undefined>(record, undefined);
    if (merged?.round !== round) {
      const paths = [...changed.keys()];
      signal.throwIfAborted();
      if (paths.length > 0 && scope.permissions === 'readonly')
        throw new Error(`The conversation is read-only, so nothing was merged. The work stays in ${checkout.tree}.`);
      const refusal = refuseProtected(target, paths, await protectedPaths(scope, host));
      if (refusal) return { conflict: refusal };
      const { result: conflict, note } = await checkpoints.record(
        target,
        { conversation, agent, epoch },
        paths,
        (begin) => approved.guard(project, () => merge(checkout, target, changed, begin)),
      );
      if (conflict) return { conflict };

      const sentences = [
        paths.length > 0 ? `Merged into the project: ${nameSome(paths)}.` : 'There was nothing to merge.',
        ...describeReplaced(checkout),
        ...(note ? [note] : []),
        ...commits.sentences,
        ...droppedPackages(checkout, ignored),
        ...describeKept(checkout, kept),
      ];
      merged = { round, remark: sentences.join(' ') };
      await writeJson(record, merged);
    }
    setAside(checkout, [...kept, ...commits.unpublished]);
    await checkouts.remove(scope);
    return { remark: merged.remark };
  }

  /** It was deleted during the member's last reply, so no new one has taken its place. */
  async function giveUp(scope: Scope) {
    await checkouts.remove(scope);
    return { remark: DELETED_UNMERGED };
  }

  const isolation: Feature = {
    equip(scope) {
      const checkout = checkoutOf(scope);
      if (!checkout) return {};
      const onAccepted = (result: AcceptedResult) =>
        checkouts.alone(scope, async () => (checkoutOf(scope) ? mergeBack(scope, checkout, result) : giveUp(scope)));
      return {
        news: { checkout: describeCheckout(scope, checkout) },
        onAccepted: scope.ownsCheckout ? onAccepted : undefined,
      };
    },
  };
  return [checkouts, isolation];
}
