// Lets an agent write, for a while. To checkpoints, approved content and the git mirror, that while is one command.
// At all other times the workspace is read-only for it, so that whatever changes then is known to be someone else's work.
import type { Host } from '../../app/feature.ts';
import { definitionKinds } from '../../library/library.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { runAsCommand } from '../../team/calls/call-path.ts';
import type { Middleware, ToolContext } from '../../team/tool.ts';
import { createApprovedContent } from '../../workspace/approved/feature.ts';
import { createCheckpoints } from '../../workspace/checkpoints/checkpoints.ts';
import { createSandbox } from '../../workspace/sandbox/sandbox.ts';
import type { Session } from './process/session.ts';
import type { Terms } from './terms.ts';

interface Window {
  terms: Terms;
  epoch: number;
  /** The folders of its skills and its role, which a command would be shown. */
  readable?: readonly string[];
  close(): Promise<void>;
}

/** Begins a command that runs nothing, and lasts until it is closed. */
function openWindow(host: Host, terms: Terms, epoch: number, note: (text: string) => void): Promise<Window> {
  const { scope, isSandboxed } = terms;
  const middleware = [host.use(createCheckpoints), host.use(createApprovedContent), ...host.use(definitionKinds)];
  const context = {
    ...scope,
    // A sandbox is what keeps a role without commands from them, in any mode.
    permissions: isSandboxed && scope.permissions === 'unrestricted' ? 'workspace' : scope.permissions,
    epoch,
    signal: new AbortController().signal,
    consent: async () => {},
  };
  return new Promise((opened, failed) => {
    async function run(given: ToolContext): Promise<string> {
      const stayOpen = () =>
        new Promise<void>((release) => {
          const close = (): Promise<void> => {
            release();
            return ended;
          };
          opened({ terms, epoch, readable: given.readable, close });
        });
      await (isSandboxed
        ? host.use(createSandbox).confine({ context: given, command: '', note }, stayOpen)
        : stayOpen());
      return '';
    }
    const action = { kind: 'command', target: '', harmless: terms.writes === 'never' } as const;
    const ended: Promise<void> = runAsCommand(middleware as Middleware[], context, { action, run }).then(
      (remark) => void (remark && note(String(remark).trim())),
      failed,
    );
  });
}

/** `note` gets what a command's result would have said, such as that a changed hook waits for approval. */
export function createWriteAccess(host: Host, note: (text: string) => void) {
  const inOrder = keyedMutex();
  let window: Window | undefined;
  /** The session for which the workspace is writable. */
  let writer: Session | undefined;

  /** The new window opens before the old one closes, since the agent may be writing. */
  async function moveTo(terms: Terms, epoch: number): Promise<Window> {
    const old = window;
    window = await openWindow(host, terms, epoch, note);
    await old?.close();
    return window;
  }

  return {
    /** Whether `session` can write already. */
    isHeldBy: (session: Session): boolean => writer === session,

    /** Takes a snapshot, and brings the sandbox's git directory up to date. */
    open: (terms: Terms, epoch: number): Promise<Window> =>
      inOrder(() => (window?.epoch === epoch && window.terms === terms ? window : moveTo(terms, epoch))),

    /** What is written from now on belongs to another message or task, which can be rewound by itself. */
    follow: (epoch: number): Promise<unknown> =>
      inOrder(() => (window && window.epoch < epoch ? moveTo(window.terms, epoch) : undefined)),

    /** For after `open`. */
    grant: (session: Session): Promise<void> =>
      inOrder(async () => {
        if (!window || writer === session) return;
        writer = session;
        await session.setWritable(true);
      }),

    /**
     * A process that has a file open for writing cannot be locked out. It then keeps its access if it is `patient`, and
     * is otherwise ended.
     */
    close: (patient = false): Promise<void> =>
      inOrder(async () => {
        const isLocked = await writer?.setWritable(false).then(
          () => true,
          () => false,
        );
        if (writer && !isLocked) {
          const goesOn =
            patient &&
            (await writer.setWritable(true).then(
              () => true,
              () => false,
            ));
          if (goesOn) return;
          await writer.end();
        }
        const open = window;
        [writer, window] = [undefined, undefined];
        await open?.close();
      }),
  };
}
