// Makes the checkout of a conversation or a member when it is first needed, and keeps its commands to it.
// Merging a member's is `isolation.ts`'s job.
import { randomBytes } from 'node:crypto';
import { renameSync } from 'node:fs';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { log } from '../../platform/log.ts';
import { type Action, type Scope, TEAM_CHECKOUT } from '../../team/tool.ts';
import { openApprovedContent } from '../approved/approved-content.ts';
import { isInside, pathsIn, requireWorkspace } from '../files/paths.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { createSandbox } from '../sandbox/sandbox.ts';
import { type NoteCommits, publishBranches, stampOf } from './branches.ts';
import { type Checkout, checkoutOf, checkoutsOf, folderOf, readFacts, teamCheckoutOf, type Whose } from './checkout.ts';
import { describeRestored } from './describe.ts';
import { copyLargeFiles } from './large-files.ts';
import type { Request } from './making/make.ts';
import { pathPattern, relocate } from './relocate.ts';

interface Checkouts extends Feature {
  /** Where the team's work comes together: the workspace, or the conversation's checkout, which is made if need be. */
  teamFolder(conversation: string, state: Pick<TeamState, 'workspace' | 'branch' | 'title'>): Promise<string>;
  /** The conversation's checkout, if it has had one. One that was deleted is made again, with its work. */
  reopen(conversation: string, project: string): Promise<Checkout | undefined>;
  /** Gives `fork` a copy of the conversation's checkout as it is now, if it has one. */
  fork(conversation: string, state: Pick<TeamState, 'workspace' | 'title'>, fork: string): Promise<void>;
  /** Waits until it has its dependencies. */
  complete(checkout: Checkout): Promise<void>;
  /** While `job` runs, no checkout of the conversation is made or merged. */
  alone<Result>(scope: Whose, job: () => Promise<Result>): Promise<Result>;
  noteCommitsIn(scope: Pick<Scope, 'project'>): NoteCommits;
  /** A member's checkout has served its task, so the next turn gets a new one that replaces nothing. */
  remove(whose: Whose): Promise<void>;
}

/** The kind of record that says that a checkout was made. It outlasts the checkout's folder, and so tells of its deletion. */
const MADE = 'checkout';
const recordIdOf = ({ conversation, checkout }: Whose): string =>
  checkout === TEAM_CHECKOUT ? conversation : `${conversation}/${checkout}`;
/** What such a record holds. It is empty unless the branch began on a commit of the user's, and so can go on from there. */
type Made = Partial<Pick<Checkout, 'branch' | 'repositories'>>;

const isCommand = (action?: Action): action is Action => action?.kind === 'command' || action?.kind === 'escalate';

/** Such as `muster-fix-the-failing-test-3f9a1c`. */
function branchFor(subject: string): string {
  const words =
    subject
      .normalize('NFD')
      .toLowerCase()
      .replace(/\p{M}/gu, '')
      .match(/[a-z0-9]{1,20}/g) ?? [];
  return ['muster', ...words.slice(0, 5), randomBytes(3).toString('hex')].join('-');
}

/** `source` is copied in the place of the project. */
async function make(whose: Whose, how: Pick<Request, 'branch' | 'source' | 'earlier' | 'restores' | 'dataFolder'>) {
  const { project } = whose;
  const folder = folderOf(whose);
  requireWorkspace(project);
  const facts = readFacts(folder);
  if (facts && !facts.origin) await (await import('./making/upgrade.ts')).upgradeCheckout(folder, project, facts);
  else {
    const { makeCheckout, originOf } = await import('./making/make.ts');
    const origin = how.source?.origin ?? (await originOf(project));
    const enclosing = [origin, how.dataFolder].find((other) => isInside(other, folder));
    if (enclosing) throw new Error(`it would lie inside ${enclosing}. Set XDG_STATE_HOME to a folder outside that`);
    await makeCheckout({ ...how, folder, project, origin, fromLastCommit: whose.checkout === TEAM_CHECKOUT });
  }
  return checkoutOf(whose) as Checkout;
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

  async function noteMade(whose: Whose, { fromLastCommit, branch, repositories }: Checkout): Promise<void> {
    const made: Made = fromLastCommit ? { branch, repositories } : {};
    const version = (await host.records.record(MADE, recordIdOf(whose)))?.version ?? 0;
    await host.records.putRecord(MADE, recordIdOf(whose), JSON.stringify(made), version);
  }

  /** Makes the checkout unless it is there. */
  async function open(whose: Whose, how: Pick<Request, 'branch' | 'source' | 'earlier'>) {
    async function making(): Promise<Checkout> {
      latest.delete(folderOf(whose));
      const restores = (await host.records.record(MADE, recordIdOf(whose))) && whose.conversation;
      const checkout = await make(whose, { ...how, restores, dataFolder: host.dataFolder });
      await noteMade(whose, checkout);
      return checkout;
    }
    return (
      checkoutOf(whose) ??
      withLock(async () => checkoutOf(whose) ?? making(), [whose.conversation]).catch((error: unknown) => {
        throw new Refusal('conflict', `No isolated checkout could be made: ${messageOf(error)}.`);
      })
    );
  }

  async function reopen(conversation: string, project: string): Promise<Checkout | undefined> {
    const existing = teamCheckoutOf(conversation, project);
    const record = existing ? undefined : await host.records.record(MADE, conversation);
    if (!record) return existing;
    const { branch = branchFor('restored'), repositories: earlier }: Made = JSON.parse(record.json);
    return open({ conversation, project, checkout: TEAM_CHECKOUT }, { branch, earlier });
  }

  /** A new branch is named after `subject`. */
  const openTeams = async (conversation: string, project: string, subject: string): Promise<Checkout> =>
    (await reopen(conversation, project)) ??
    open({ conversation, project, checkout: TEAM_CHECKOUT }, { branch: branchFor(subject) });

  return {
    reopen,

    teamFolder: async (conversation, { workspace, branch, title }) =>
      branch ? (await openTeams(conversation, workspace, title)).workspace : workspace,

    async fork(conversation, { workspace: project, title }, fork) {
      const source = await reopen(conversation, project);
      if (!source) return;
      const whose = { conversation: fork, project, checkout: TEAM_CHECKOUT };
      const folder = folderOf(whose);
      const copy = async () =>
        (await import('./making/fork.ts')).forkCheckout(source, folder, project, branchFor(title));
      await withLock(() => complete(source).then(() => withLock(copy, [conversation])), [fork]);
      await noteMade(whose, checkoutOf(whose) as Checkout);
    },

    async workspaceOf(scope) {
      if (scope.checkout === undefined) return scope.project;
      const teams = scope.branch ? await openTeams(scope.conversation, scope.project, scope.occasion) : undefined;
      if (teams && scope.checkout !== TEAM_CHECKOUT) await complete(teams);
      const checkout = await open(scope, { branch: branchFor(scope.agent), source: teams });
      // The agent's model can think about its task meanwhile. Its first call waits.
      complete(checkout).catch(log.error);
      return checkout.workspace;
    },

    async aroundPrepare({ scope }, next) {
      const checkout = checkoutOf(scope);
      if (!checkout && scope.checkout === TEAM_CHECKOUT) {
        const restored = await openTeams(scope.conversation, scope.project, scope.occasion);
        throw new Error(['This call was not run.', ...describeRestored(restored)].join(' '));
      }
      if (!checkout) return next();
      await complete(checkout);
      const prepared = await next();
      const { action } = prepared;
      if (!isCommand(action)) return prepared;
      // The checkout's git reads the project's objects.
      requireWorkspace(scope.project);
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

    complete,
    noteCommitsIn,
    alone: (scope, job) => withLock(job, [scope.conversation, folderOf(scope)]),

    async remove(whose) {
      await host.records.removeRecord(MADE, recordIdOf(whose));
      latest.delete(folderOf(whose));
      const checkout = checkoutOf(whose);
      if (!checkout) return;
      const { folder, branch } = checkout;
      const trash = `${folder}-${branch}.done`;
      renameSync(folder, trash);
      removeFolder(trash).catch(log.error);
    },

    release(conversation) {
      for (const folder of latest.keys()) if (isInside(checkoutsOf(conversation), folder)) latest.delete(folder);
    },

    erase(conversation, listing) {
      const folder = checkoutsOf(conversation);
      return withLock(async () => {
        const teams = listing && teamCheckoutOf(conversation, listing.workspace);
        if (teams) await (await import('./unsaved.ts')).keepWork(teams, noteCommitsIn({ project: listing.workspace }));
        await removeFolder(folder);
        for (const { id } of await host.records.records(MADE))
          if (id.split('/')[0] === conversation) await host.records.removeRecord(MADE, id);
      }, [conversation, ...pathsIn(folder)]);
    },
  };
}
