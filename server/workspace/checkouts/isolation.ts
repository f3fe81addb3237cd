import { mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { messageOf } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { log } from '../../platform/log.ts';
import type { GateContext, Verdict } from '../../team/ports.ts';
import type { Scope } from '../../team/tool.ts';
import type { FileCheckpoints } from '../checkpoints/checkpoints.ts';
import { nameSome } from '../checkpoints/windows.ts';
import { locate, type Path, statEntry, toPath } from '../files/entries.ts';
import { isInside, requireWorkspace } from '../files/paths.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { stateFolder } from '../files/state-folder.ts';
import { scan } from '../git/git-index.ts';
import { protectedPaths } from '../permissions/protected.ts';
import { type Checkout, checkoutAt, factsOf, isCache, makeCheckout } from './checkout.ts';
import { holdsDependencies, installedIn } from './dependencies.ts';
import { merge, refuseProtected } from './merge.ts';

export interface Isolation extends Feature {
  /** The folder that the agent works in, made now if it is a checkout that does not exist. */
  workspaceOf(scope: Scope): Promise<string>;
}

const checkoutOf = ({ conversation, checkout = '', project }: Scope): Checkout =>
  checkoutAt(join(stateFolder('checkouts'), conversation, checkout), project);

export function createIsolation(host: Host, checkpoints: FileCheckpoints): Isolation {
  /** The jobs on one conversation's checkouts take turns. */
  const turns = keyedMutex();
  const inTurn = <Result>(conversation: string, job: () => Promise<Result>) => turns(job, [conversation]);

  async function make(checkout: Checkout, project: string): Promise<void> {
    if (factsOf(checkout)) return;
    requireWorkspace(project);
    const holder = [project, host.dataFolder].find((folder) => isInside(folder, checkout.folder));
    if (holder) throw new Error(`it would lie inside ${holder}. Set XDG_STATE_HOME to a folder outside that`);
    const hidden = isInside(project, host.dataFolder) ? [`${toPath(relative(project, host.dataFolder))}/`] : [];
    await makeCheckout(checkout, project, hidden);
  }

  async function mergeBack(scope: Scope, { epoch, signal }: GateContext): Promise<Verdict> {
    const { conversation, project } = scope;
    const checkout = checkoutOf(scope);
    if (!factsOf(checkout)) return { pass: true };
    const { changed, ignored } = await scan(checkout);
    const paths = [...changed.keys()];
    signal.throwIfAborted();
    if (paths.length > 0 && scope.permissions === 'readonly')
      throw new Error(`The conversation is read-only, so nothing was merged. The work stays in ${checkout.tree}.`);

    const reason =
      refuseProtected(project, paths, protectedPaths(scope, host)) ??
      (await checkpoints.record(project, { conversation, epoch }, paths, (begin) =>
        merge(checkout, project, changed, begin),
      ));
    if (reason) return { pass: false, reason };

    const merged = paths.length > 0 ? `Merged into the project: ${nameSome(paths)}.` : 'There was nothing to merge.';
    const remark = [merged, ...droppedPackages(checkout, ignored), ...setAside(checkout, ignored)].join(' ');
    await removeFolder(checkout.folder).catch(log.error);
    return { pass: true, remark };
  }

  return {
    async workspaceOf(scope) {
      if (scope.checkout === undefined) return scope.project;
      const checkout = checkoutOf(scope);
      if (!factsOf(checkout))
        await inTurn(scope.conversation, () => make(checkout, scope.project)).catch((error) => {
          throw new Error(`No isolated checkout could be made: ${messageOf(error)}.`);
        });
      return checkout.tree;
    },

    equip(scope) {
      if (scope.checkout === undefined) return {};
      return {
        news: { checkout: describe(scope) },
        gates: scope.ownsCheckout
          ? [
              {
                on: 'result',
                check: (_, context) => inTurn(scope.conversation, () => mergeBack(scope, context)),
              },
            ]
          : [],
      };
    },

    erase: (conversation) => inTurn(conversation, () => removeFolder(join(stateFolder('checkouts'), conversation))),
  };
}

function describe(scope: Scope): string {
  const { at, leftOut = [] } = factsOf(checkoutOf(scope)) ?? {};
  const when = scope.ownsCheckout ? 'you give your result' : 'the member that it was made for gives its result';
  return [
    `You work in an isolated checkout, ${scope.workspace}: a copy of the project ${scope.project} as it was at ${at}.`,
    `Changes are merged into the project when ${when}, with no need to commit. Ignored files are not.`,
    "Installed dependencies are links to the project's, and its git history is in the project only.",
    ...(leftOut.length > 0 ? [`Ignored or sensitive, and not copied: ${nameSome(leftOut)}.`] : []),
  ].join(' ');
}

function droppedPackages({ tree }: Checkout, ignored: readonly Path[]): string[] {
  const installed = ignored
    .map((entry) => entry.replace(/\/$/, ''))
    .filter(holdsDependencies)
    .flatMap((path) => installedIn(tree, path));
  if (installed.length === 0) return [];
  return [`Packages installed in the checkout were dropped, so install them in the project: ${nameSome(installed)}.`];
}

/** Ignored files are not merged, but they may be work all the same, so they outlast the checkout. Says where. */
function setAside({ folder, tree }: Checkout, ignored: readonly Path[]): string[] {
  const made = ignored
    .map((entry) => entry.replace(/\/$/, ''))
    .filter((path) => !isCache(path) && !holdsDependencies(path) && statEntry(tree, path));
  if (made.length === 0) return [];
  const aside = mkdtempSync(`${folder}-ignored-`);
  for (const path of made) {
    mkdirSync(locate(aside, dirname(path)), { recursive: true });
    renameSync(locate(tree, path), locate(aside, path));
  }
  return [`Ignored by git, so not merged but kept in ${aside}: ${nameSome(made)}.`];
}
