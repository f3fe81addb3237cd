import { mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { log } from '../../platform/log.ts';
import type { AcceptedResult } from '../../team/ports.ts';
import type { Scope } from '../../team/tool.ts';
import { openApprovedContent } from '../approved/approved-content.ts';
import { createCheckpoints } from '../checkpoints/checkpoints.ts';
import { statEntry } from '../files/entries.ts';
import { isInside, locate, nameSome, type Path, requireWorkspace } from '../files/paths.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { stateFolder } from '../files/state-folder.ts';
import { ignoredPathOf } from '../git/git.ts';
import { scan } from '../git/git-index.ts';
import { protectedPaths } from '../permissions/protected.ts';
import { type Checkout, checkoutAt, infoOf, isCache, makeCheckout } from './checkout.ts';
import { holdsDependencies, installedIn } from './dependencies.ts';
import { merge, refuseProtected } from './merge.ts';

const checkoutOf = ({ conversation, checkout = '', project }: Scope): Checkout =>
  checkoutAt(join(stateFolder('checkouts'), conversation, checkout), project);

export function createIsolation(host: Host): Feature {
  const checkpoints = host.use(createCheckpoints);
  /** Keyed by conversation. */
  const withLock = keyedMutex();

  async function make(checkout: Checkout, project: string): Promise<void> {
    if (infoOf(checkout)) return;
    requireWorkspace(project);
    const enclosing = [project, host.dataFolder].find((folder) => isInside(folder, checkout.folder));
    if (enclosing) throw new Error(`it would lie inside ${enclosing}. Set XDG_STATE_HOME to a folder outside that`);
    const hidden = ignoredPathOf(project, host.dataFolder);
    await makeCheckout(checkout, project, hidden ? [hidden] : []);
  }

  async function mergeBack(scope: Scope, { epoch, signal }: AcceptedResult) {
    const { conversation, project } = scope;
    const checkout = checkoutOf(scope);
    if (!infoOf(checkout)) return {};
    const { changed, ignored } = await scan(checkout);
    const paths = [...changed.keys()];
    signal.throwIfAborted();
    if (paths.length > 0 && scope.permissions === 'readonly')
      throw new Error(`The conversation is read-only, so nothing was merged. The work stays in ${checkout.tree}.`);

    const refusal = refuseProtected(project, paths, await protectedPaths(scope, host));
    if (refusal) return { conflict: refusal };
    const { guard } = host.use(openApprovedContent);
    const { result: reason, note } = await checkpoints.record(project, { conversation, epoch }, paths, (begin) =>
      guard(project, () => merge(checkout, project, changed, begin)),
    );
    if (reason) return { conflict: reason };

    const merged = paths.length > 0 ? `Merged into the project: ${nameSome(paths)}.` : 'There was nothing to merge.';
    const unmerged = ignored.map((entry) => entry.replace(/\/$/, ''));
    const remark = [
      merged,
      ...(note ? [note] : []),
      ...droppedPackages(checkout, unmerged),
      ...setAside(checkout, unmerged),
    ].join(' ');
    await removeFolder(checkout.folder).catch(log.error);
    return { remark };
  }

  return {
    async workspaceOf(scope) {
      if (scope.checkout === undefined) return scope.project;
      const checkout = checkoutOf(scope);
      if (!infoOf(checkout))
        await withLock(() => make(checkout, scope.project), [scope.conversation]).catch((error) => {
          throw new Error(`No isolated checkout could be made: ${messageOf(error)}.`);
        });
      return checkout.tree;
    },

    equip(scope) {
      if (scope.checkout === undefined) return {};
      const onAccepted = (result: AcceptedResult) => withLock(() => mergeBack(scope, result), [scope.conversation]);
      return { news: { checkout: describe(scope) }, onAccepted: scope.ownsCheckout ? onAccepted : undefined };
    },

    erase: (conversation) => withLock(() => removeFolder(join(stateFolder('checkouts'), conversation)), [conversation]),
  };
}

function describe(scope: Scope): string {
  const { at, leftOut = [] } = infoOf(checkoutOf(scope)) ?? {};
  const when = scope.ownsCheckout ? 'you give your result' : 'the member that it was made for gives its result';
  return [
    `You work in an isolated checkout, ${scope.workspace}: a copy of the project ${scope.project} as it was at ${at}.`,
    `Changes are merged into the project when ${when}, with no need to commit. Ignored files are not.`,
    "Installed dependencies are links to the project's, and its git history is in the project only.",
    ...(leftOut.length > 0 ? [`Ignored or sensitive, and not copied: ${nameSome(leftOut)}.`] : []),
  ].join(' ');
}

function droppedPackages({ tree }: Checkout, ignored: readonly Path[]): string[] {
  const installed = ignored.filter(holdsDependencies).flatMap((path) => installedIn(tree, path));
  if (installed.length === 0) return [];
  return [`Packages installed in the checkout were dropped, so install them in the project: ${nameSome(installed)}.`];
}

/** Ignored files are not merged, but they may be work all the same, so they are moved out. The result says where. */
function setAside({ folder, tree }: Checkout, ignored: readonly Path[]): string[] {
  const made = ignored.filter((path) => !isCache(path) && !holdsDependencies(path) && statEntry(tree, path));
  if (made.length === 0) return [];
  const aside = mkdtempSync(`${folder}-ignored-`);
  for (const path of made) {
    mkdirSync(locate(aside, dirname(path)), { recursive: true });
    renameSync(locate(tree, path), locate(aside, path));
  }
  return [`Ignored by git, so not merged but kept in ${aside}: ${nameSome(made)}.`];
}
