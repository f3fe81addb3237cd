// The sandbox on macOS, for one conversation.
import { keyedMutex } from '../../../platform/keyed-mutex.ts';
import type { Launch } from '../../../platform/processes/processes.ts';
import { program } from '../../../platform/processes/programs.ts';
import type { Layout } from '../layout.ts';
import type { PrivateFolders } from '../private-folders.ts';
import { GIT_ENVIRONMENT } from './git-rules.ts';
import { seatbeltProfile } from './profile.ts';
import { createSharedPlaces } from './shared.ts';

interface Command {
  layout: Layout;
  folders: PrivateFolders;
  /** The proxy's port, and then those of the listed hosts on loopback. */
  ports: number[];
  environment: NodeJS.ProcessEnv;
}

export function createSeatbelt() {
  const look = createSharedPlaces();
  const withLock = keyedMutex();
  let running = 0;

  /** Looks at the shared places just before a command starts, and just after one ends. */
  const count = (change: 1 | -1, { gitDirectories }: Layout) =>
    withLock(async () => {
      const shared = await look(gitDirectories, running > 0);
      running += change;
      return shared;
    });

  return async function confine<Result>(command: Command, run: (launch: Launch) => Promise<Result>) {
    const { layout, folders, ports, environment } = command;
    const shared = await count(1, layout);
    try {
      return await run({
        folder: layout.folder,
        wrapper: [program('sandbox-exec'), '-p', seatbeltProfile(layout, folders, ports, shared)],
        environment: { ...environment, ...GIT_ENVIRONMENT, HOME: folders.home, TMPDIR: folders.tmp },
      });
    } finally {
      await count(-1, layout);
    }
  };
}
