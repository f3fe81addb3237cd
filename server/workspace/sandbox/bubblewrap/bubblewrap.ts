// The sandbox on Linux, for one conversation.
import { messageOf } from '../../../../shared/util/text.ts';
import { killShell, type Shell, startShell } from '../../../platform/processes/processes.ts';
import { withDescriptors } from '../../files/descriptors.ts';
import { isInside } from '../../files/paths.ts';
import type { Mirrors } from '../../mirror/mirrors.ts';
import type { Mount } from '../../mirror/side.ts';
import type { Area, Layout } from '../layout.ts';
import type { PrivateFolders } from '../private-folders.ts';
import type { Bubblewrap } from '../support.ts';
import { bubblewrapOptions, mountsOf, writableAround } from './options.ts';
import { coverAgain, holdLinks, identityAt, remount, watchReplacements } from './replacements.ts';
import { createSpareShells } from './spare-shells.ts';

interface Command {
  layout: Layout;
  folders: PrivateFolders;
  /** The process whose namespaces hold the conversation's network. */
  relay: number;
  isOnline: boolean;
  /** It has mounts that the next command will not. A spare would leave their empty mount points in sight. */
  isOneOff: boolean;
  /** What all of the conversation's commands get. */
  environment: NodeJS.ProcessEnv;
  /** A program to run in place of a shell. It starts with the workspace read-only. */
  words?: string[];
  note(text: string): void;
}

type Run<Result> = (openShell: () => Promise<Shell>) => Promise<Result>;

/** The mounts through which a command changes the workspace or its git directories. */
function writableIn(mounts: Area[], { folder, checkout }: Layout, copies: Mount[]): string[] {
  const places = [folder, checkout?.origin ?? folder, ...copies.map(({ path }) => path)];
  const isInPlace = (path: string) => places.some((place) => isInside(place, path));
  return mounts.filter(({ path, access }) => access === 'write' && isInPlace(path)).map(({ path }) => path);
}

/** Changes when any of the host's files that the mounts are made of or lie on is replaced. */
const identitiesOf = (mounts: Area[]): string => mounts.map(({ path, source = path }) => identityAt(source)).join();

export function createBubblewrap({ bwrap, nsenter, canForbidNamespaces }: Bubblewrap, mirrors: Mirrors) {
  const spares = createSpareShells();

  /** The relay is root in its namespace, so that Muster can mount there. A command is the user again. */
  const launcherFor = ({ relay, isOnline }: Command): string[] => [
    ...[nsenter, `--target=${relay}`, '--user', '--net', '--preserve-credentials'],
    ...[bwrap, '--uid', `${process.getuid?.()}`, '--gid', `${process.getgid?.()}`],
    ...(isOnline ? [] : ['--unshare-net']),
    // In a namespace of its own, a command could move the folders that mounts hold in place.
    ...(canForbidNamespaces ? ['--disable-userns'] : []),
  ];

  async function confine<Result>(command: Command, copies: Mount[], run: Run<Result>): Promise<Result> {
    const { layout, folders, relay, environment, words, note } = command;
    const mounts = mountsOf(layout, folders, copies);
    const { options, opened } = bubblewrapOptions(mounts, layout);
    if (words) options.push(...writableIn(mounts, layout, copies).flatMap((path) => ['--remount-ro', path]));
    const launch = {
      folder: layout.folder,
      environment,
      words,
      wrapper: [...launcherFor(command), ...options],
      hasPidNamespace: true,
    };
    async function start(): Promise<Shell> {
      const shell = await withDescriptors(opened, (descriptors) => startShell({ ...launch, descriptors }));
      await holdLinks(layout.links, { nsenter, bubblewrap: shell.pid, relay }).catch((error: unknown) => {
        killShell(shell);
        throw new Error(
          `Nothing was run, because the link to a git directory could not be protected: ${messageOf(error)}`,
        );
      });
      return shell;
    }

    // These cover files of the user's, who may replace them at any time.
    const covers = mounts.filter((mount) => layout.areas.includes(writableAround(mounts, mount) as Area));
    const covered = covers.map(({ path, access }): Area => ({ path, access: access === 'hidden' ? access : 'read' }));
    const identitiesNow = () => identitiesOf([...mounts, ...covered]) + layout.links.map(identityAt).join();
    const identities = identitiesNow();
    const key = JSON.stringify([launch, opened, identities]);
    const watched = new Map(covered.map(({ path }) => [path, identityAt(path)]));
    const ended = new AbortController();

    async function openShell(): Promise<Shell> {
      const shell = (await spares.take(key)) ?? (await start());
      watchReplacements(watched, ended.signal, (path) => {
        const area = covered.findLast((each) => each.path === path) as Area;
        coverAgain(area, { nsenter, bubblewrap: shell.pid, relay }).catch((error: unknown) => {
          // It may have been replaced once more, or the command may have ended.
          if (identityAt(path) !== watched.get(path) || !killShell(shell)) return;
          note(
            `Ended because ${path} was replaced outside the sandbox, and could not be protected again: ${messageOf(error)}`,
          );
        });
      });
      return shell;
    }

    try {
      return await run(openShell);
    } finally {
      ended.abort();
      if (!command.isOneOff) spares.prepare(key, () => (identitiesNow() === identities ? start() : undefined));
    }
  }

  return {
    confine<Result>(command: Command, run: Run<Result>): Promise<Result> {
      const { layout, note } = command;
      return mirrors.around(layout.mirrored, layout.covered, note, (copies) => confine(command, copies, run));
    },
    /** For a program that stays. The mirrors are synced only around commands, so it must write only during one. */
    async reside<Result>(
      command: Command,
      run: (residence: {
        shell: Shell;
        setWritable(isWritable: boolean): Promise<void>;
        isCurrent(): boolean;
      }) => Promise<Result>,
    ): Promise<Result> {
      const { layout, folders, relay, note } = command;
      const copies = await mirrors.around(layout.mirrored, layout.covered, note, async (mounts) => mounts);
      const paths = writableIn(mountsOf(layout, folders, copies), layout, copies);
      const identities = () => copies.map(({ source }) => identityAt(source)).join();
      const mounted = identities();
      return confine(command, copies, async (openShell) => {
        const shell = await openShell();
        async function setWritable(isWritable: boolean): Promise<void> {
          await Promise.all(paths.map((path) => remount(path, isWritable, { nsenter, bubblewrap: shell.pid, relay })));
        }
        return run({ shell, setWritable, isCurrent: () => identities() === mounted });
      });
    },
    stop(): Promise<void> {
      spares.stop();
      return mirrors.close();
    },
  };
}
