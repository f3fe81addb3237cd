// Makes each agent's checkout when it is first needed, and keeps its commands to it. Merging it is `isolation.ts`'s job.
import { randomBytes } from 'node:crypto';
import { renameSync } from 'node:fs';
import { messageOf } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { log } from '../../platform/log.ts';
import type { Action, Scope } from '../../team/tool.ts';
import { openApprovedContent } from '../approved/approved-content.ts';
import { isInside, pathsIn, requireWorkspace } from '../files/paths.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { createSandbox } from '../sandbox/sandbox.ts';
import { type NoteCommits, publishBranches, stampOf } from './branches.ts';
import { type Checkout, checkoutOf, checkoutsOf, folderOf, readFacts } from './checkout.ts';
import { copyLargeFiles } from './large-files.ts';
import { pathPattern, relocate } from './relocate.ts';

interface Checkouts extends Feature {
  /** While `job` runs, no checkout of the conversation is made or merged. */
  alone<Result>(scope: Scope, job: () => Promise<Result>): Promise<Result>;
  noteCommitsIn(scope: Scope): NoteCommits;
  /** The agent's next turn gets a new one. */
  remove(checkout: Checkout): void;
}

const isCommand = (action?: Action): action is Action => action?.kind === 'command' || action?.kind === 'escalate';
const branchFor = ({ agent }: Scope): string =>
  `muster-${agent.toLowerCase().replace(/[^a-z0-9]+/g, '-')}-${randomBytes(3).toString('hex')}`;

async function make(scope: Scope, dataFolder: string): Promise<Checkout> {
  const { project } = scope;
  const folder = folderOf(scope);
  requireWorkspace(project);
  const facts = readFacts(folder);
  if (!facts) {
    const { makeCheckout, originOf } = await import('./making/make.ts');
    const origin = await originOf(project);
    const enclosing = [origin, dataFolder].find((other) => isInside(other, folder));
    if (enclosing) throw new Error(`it would lie inside ${enclosing}. Set XDG_STATE_HOME to a folder outside that`);
    await makeCheckout({ folder, project, origin, branch: branchFor(scope), dataFolder });
  } else if (!facts.origin) await (await import('./making/upgrade.ts')).upgradeCheckout(folder, project, facts);
  return checkoutOf(scope) as Checkout;
}

export function createCheckouts(host: Host): Checkouts {
  const sandbox = host.use(createSandbox);
  const approved = host.use(openApprovedContent);
  /** Keyed by conversation, or by a checkout's folder. */
  const withLock = keyedMutex();
  /** By folder: where the checkout's latest command found it, and the stamp of its branches when they were published. */
  const latest = new Map<string, { place?: string; stamp?: string }>();

  /** Only bubblewrap can show a checkout at the project's own path. */
  async function placeOf({ origin, tree }: Checkout, action: Action, { permissions }: Scope): Promise<string> {
    if (action.kind === 'escalate' || permissions === 'unrestricted') return tree;
    const status = await sandbox.status();
    return status.available && status.kind === 'bubblewrap' ? origin : tree;
  }

  // The guard learns which files count, since no command may have run in the project yet.
  const noteCommitsIn: Checkouts['noteCommitsIn'] =
    ({ project }) =>
    async (directory, tips) => {
      await approved.guard(project, () => approved.noteCommits(directory, tips));
    };

  async function complete(checkout: Checkout): Promise<void> {
    if (checkout.packages) return;
    const copy = async () => (await import('./making/make.ts')).copyDependencies(checkout);
    await withLock(copy, [checkout.folder]).catch((error: unknown) => {
      throw new Error(`The project's dependencies could not be copied to the checkout: ${messageOf(error)}.`);
    });
  }

  return {
    async workspaceOf(scope) {
      if (scope.checkout === undefined) return scope.project;
      const checkout =
        checkoutOf(scope) ??
        (await withLock(() => make(scope, host.dataFolder), [scope.conversation]).catch((error: unknown) => {
          throw new Error(`No isolated checkout could be made: ${messageOf(error)}.`);
        }));
      // The agent's model can think about its task meanwhile. Its first call waits.
      complete(checkout).catch(log.error);
      return checkout.workspace;
    },

    async aroundPrepare({ scope }, next) {
      const checkout = checkoutOf(scope);
      if (!checkout) return next();
      await complete(checkout);
      const prepared = await next();
      const { action } = prepared;
      if (!isCommand(action)) return prepared;
      const { origin, tree } = checkout;
      const namesProject = action.target.match(pathPattern(tree, origin))?.includes(origin);
      if (namesProject && (await placeOf(checkout, action, scope)) !== origin)
        throw new Error(
          `For this command, ${origin} would be the project itself and not the checkout. Use relative paths, or ${tree}.`,
        );
      return prepared;
    },

    async aroundCall({ action, context }, next) {
      const checkout = isCommand(action) && checkoutOf(context);
      if (!checkout) return next();
      const { folder, tree } = checkout;
      const known = latest.get(folder) ?? {};
      latest.set(folder, known);
      const place = await placeOf(checkout, action, context);
      await withLock(async () => {
        if (known.place === place) return;
        await relocate(checkout, place);
        if (place === tree) await copyLargeFiles(checkout);
        known.place = place;
      }, [folder]);
      try {
        return await next();
      } finally {
        // A member may be dismissed before any merge, so its commits do not wait for one.
        await withLock(async () => {
          const stamp = stampOf(checkout);
          if (known.stamp !== stamp) await publishBranches(checkout, noteCommitsIn(context));
          known.stamp = stamp;
        }, [folder]).catch(log.error);
      }
    },

    noteCommitsIn,
    alone: (scope, job) => withLock(job, [scope.conversation, folderOf(scope)]),

    remove({ folder, branch }) {
      latest.delete(folder);
      const trash = `${folder}-${branch}.done`;
      renameSync(folder, trash);
      removeFolder(trash).catch(log.error);
    },

    release(conversation) {
      for (const folder of latest.keys()) if (isInside(checkoutsOf(conversation), folder)) latest.delete(folder);
    },

    erase(conversation) {
      const folder = checkoutsOf(conversation);
      return withLock(() => removeFolder(folder), [conversation, ...pathsIn(folder)]);
    },
  };
}
