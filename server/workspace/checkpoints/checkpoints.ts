import { basename, relative, resolve } from 'node:path';
import { PAGE_SIZE } from '../../../shared/protocol/limits.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { neighboursIn } from '../../platform/data/neighbours.ts';
import { log } from '../../platform/log.ts';
import { unlessAborted } from '../../platform/unless-aborted.ts';
import { parseEntry, readPages } from '../../team/journal/replay.ts';
import type { Checkpoints } from '../../team/ports.ts';
import type { AllowedCall, ToolContext, ToolResult } from '../../team/tool.ts';
import { type Checkout, checkoutsOf, teamFolderOf } from '../checkouts/checkout.ts';
import { isInside, type Path, pathsIn, realPath, requireWorkspace, toPath } from '../files/paths.ts';
import { ignoredPathOf } from '../git/git.ts';
import { repositoryOf } from '../git/repository.ts';
import { createOverlaps, treeOf } from './authorship/overlaps.ts';
import { changeRoutes, type RecorderFor } from './changes/routes.ts';
import { type Author, checkpointsFolderIn, checkpointsOf, conversationsIn } from './log.ts';
import type { Recorder } from './recorder.ts';
import { restore } from './rewind/restore.ts';
import { type BeginTransaction, hasTransactions } from './rewind/transactions.ts';
import type { CommandTraits } from './windows.ts';

type OpenCheckout = (conversation: string, project: string) => Promise<Checkout | undefined>;

export interface FileCheckpoints extends Feature, Checkpoints {
  /** Checkouts are built on checkpoints, so they say here how to reach that of a conversation with its own branch. */
  openCheckoutsWith(open: OpenCheckout): void;
  recorderFor: RecorderFor;
  /** Records what `write` does to `paths` of the project, as one transaction. Nothing else in Muster writes them meanwhile. */
  record<Result>(
    project: string,
    author: Author,
    paths: readonly Path[],
    write: (begin: BeginTransaction) => Promise<Result>,
  ): Promise<Result>;
}

export function createCheckpoints(host: Host): FileCheckpoints {
  const folder = checkpointsFolderIn(host.dataFolder);
  const recorders = new Map<string, Promise<Recorder>>();
  const neighbours = neighboursIn(host.dataFolder);
  const overlapsSince = createOverlaps(folder, neighbours);
  let openCheckout: OpenCheckout | undefined;

  async function lastSeq(conversation: string, known: number): Promise<number> {
    const last = (await host.store.read(conversation, known, PAGE_SIZE)).at(-1);
    return last ? lastSeq(conversation, last.seq) : known;
  }

  async function wasRewound(conversation: string, seq: number): Promise<boolean> {
    for await (const page of readPages(host.store, conversation, seq - 1))
      if (page.some((entry) => parseEntry(entry).event.type === 'conversation.rewound')) return true;
    return false;
  }

  async function createRecorder(tree: string): Promise<Recorder> {
    const { Recorder } = await import('./recorder.ts');
    return new Recorder(
      { directory: checkpointsOf(host.dataFolder, tree), tree },
      {
        hidden: ignoredPathOf(tree, host.dataFolder),
        overlapsSince: (time) => overlapsSince(tree, time),
        neighbours,
        lastSeq,
        wasRewound,
      },
    );
  }

  function recorderOf(tree: string): Promise<Recorder> {
    const recorder = recorders.get(tree) ?? createRecorder(tree);
    recorders.set(tree, recorder);
    return recorder;
  }

  const recorderFor: RecorderFor = async (conversation, { workspace, branch }) => {
    const tree = branch ? (await openCheckout?.(conversation, workspace))?.workspace : workspace;
    requireWorkspace(tree ?? workspace);
    // A branch that has not been made yet has no changes, and neither has the folder that will hold it.
    return recorderOf(tree ?? checkoutsOf(conversation));
  };

  /** The path in the project that a write to `target` lands on. The tool itself says what is wrong with a bad one. */
  function pathIn(project: string, { workspace }: ToolContext, target: string): Path | undefined {
    const file = unlessFails(() => realPath(resolve(workspace, target)));
    const isRecorded = file && file !== project && isInside(project, file) && !isInside(host.dataFolder, file);
    return isRecorded ? toPath(relative(project, file)) : undefined;
  }

  /** Records the changes that a call makes. */
  async function aroundCall(
    { action, detaches = false, context }: AllowedCall,
    next: (context?: ToolContext) => Promise<ToolResult>,
  ): Promise<ToolResult> {
    if (!action || action.kind === 'read') return next();
    const { conversation, epoch, agent, workspace, signal } = context;
    const author = { conversation, epoch, agent };
    const project = teamFolderOf(context);
    if (action.kind === 'write') {
      const path = pathIn(project, context, action.target);
      if (!path) return next();
      return (await recorderOf(project)).write(author, [path], () => next());
    }

    // What a command does in a member's checkout is recorded when that is merged. An MCP server knows no such checkout.
    const isCommand = action.kind === 'command' || action.kind === 'escalate';
    const mayWrite = action.kind === 'mcp' || (isCommand && workspace === project);
    if (!mayWrite || action.harmless) return next();

    const isSandboxed = action.kind === 'command' && context.permissions !== 'unrestricted';
    const words = new Set(toPath(action.target).split(/[\s/"'`;&|<>()=]+/));
    const ran: CommandTraits['ran'] = {};
    const traits = {
      ran,
      background: detaches,
      hasOwnGit: isSandboxed && process.platform === 'linux',
      names: (path: Path) => words.has(basename(path)),
    };
    const opening = (await recorderOf(project)).watch(author, traits, () => context.epoch);
    // A first snapshot can take seconds, and a stop does not wait for it.
    const close = await unlessAborted(opening, signal).catch(() => {
      void opening.then((closeLate) => closeLate());
      throw new Error('Not run, because you were stopped.');
    });
    let result: ToolResult | undefined;
    try {
      result = await next({
        ...context,
        get epoch() {
          return context.epoch;
        },
        onProcess: (moment) => Object.assign(ran, { [moment]: Date.now() }),
      });
      return result;
    } finally {
      await close(result !== undefined);
    }
  }

  return {
    openCheckoutsWith(open) {
      openCheckout = open;
    },
    recorderFor,
    routes: changeRoutes(host, recorderFor),
    record: async (project, author, paths, write) =>
      (await recorderOf(project)).transact(author, paths, { isRewind: false }, write),

    aroundCall,

    /** Outside a repository a first snapshot copies every file, so there it waits until a command needs it. */
    equip(scope) {
      const { conversation, setup, permissions } = scope;
      const project = teamFolderOf(scope);
      const mayRunCommands = setup.tools.includes('run_command') && permissions !== 'readonly';
      if (mayRunCommands && repositoryOf(project))
        recorderOf(project).then((recorder) => recorder.prepareFor(conversation), log.error);
      return {};
    },

    async rewind({ conversation, state, from, epoch, overwrite, commit }) {
      return restore(await recorderFor(conversation, state), { conversation, epoch }, from, new Set(overwrite), commit);
    },

    /** Rolls back the rewinds and merges that a crash cut short. */
    async recover() {
      for (const directory of pathsIn(folder).filter(hasTransactions))
        await (await recorderOf(treeOf(directory))).recover().catch(log.error);
    },

    async erase(conversation) {
      for (const directory of pathsIn(folder))
        if (conversationsIn(directory).includes(conversation))
          await (await recorderOf(treeOf(directory))).erase(conversation);
      for (const [tree, recorder] of recorders)
        if (isInside(checkoutsOf(conversation), tree) && recorders.delete(tree)) (await recorder).close();
    },

    async close() {
      for (const recorder of recorders.values()) (await recorder).close();
    },
  };
}
