// The sandbox of a program that stays for many calls, as an outside agent does. It has a home folder and a network of its
// own, so that no command reaches its login or its ports. It can write in the workspace only while that is switched on.
import { lstatSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Host } from '../../app/feature.ts';
import type { Shell } from '../../platform/processes/processes.ts';
import type { Scope } from '../../team/tool.ts';
import { attachmentsOf } from '../files/attachments.ts';
import type { createBubblewrap } from './bubblewrap/bubblewrap.ts';
import { SETTINGS_FOLDER } from './bubblewrap/options.ts';
import { identityAt } from './bubblewrap/replacements.ts';
import { mergeEnvironments, sandboxEnvironment } from './environment.ts';
import { type Area, areaOf, type Layout, layoutOf } from './layout.ts';
import { startNetwork } from './network/network.ts';
import type { Client } from './network/proxy.ts';
import { createPrivateFolders } from './private-folders.ts';
import type { Memory } from './survey.ts';
import { withMirrors } from './toolchains/mirrors.ts';

export interface Resident extends Client {
  scope: Scope;
  /** Its command line. */
  words: string[];
  variables: NodeJS.ProcessEnv;
  /** Where its home folder is kept. */
  folder: string;
  /** What it gets of the user's files, such as its login. */
  areas: Area[];
  hosts: string[];
  /** Whether it also reaches the hosts that commands do. */
  isOnline: boolean;
}

export interface Residence {
  shell: Shell;
  /** Rejects if the program or a child of it has a file open for writing, which Linux does not take away. */
  setWritable(isWritable: boolean): Promise<void>;
  /** False if its mounts no longer fit the workspace, as when the user has added a key file. */
  isCurrent(): Promise<boolean>;
}

interface Surroundings {
  host: Host;
  bwrap: string;
  bubblewrap: ReturnType<typeof createBubblewrap>;
  memory: Memory;
  /** The conversation's sandbox folder. */
  root: string;
}

const essentialsOf = ({ folder, sensitive, readOnly, links, gitDirectories }: Layout): string =>
  JSON.stringify([sensitive.toSorted(), readOnly, [folder, ...links, ...gitDirectories].map(identityAt)]);

/** Starts the program, and clears up once `run` has ended. */
export async function reside<Result>(
  { host, bwrap, bubblewrap, memory, root }: Surroundings,
  { scope, words, variables, folder, areas, hosts, isOnline, consent, note }: Resident,
  run: (residence: Residence) => Promise<Result>,
): Promise<Result> {
  const own = await createPrivateFolders(folder, scope.workspace, SETTINGS_FOLDER);
  const folders = { ...own, tmp: join(root, 'tmp') };
  // What is attached later must appear in a folder that is already mounted.
  for (const path of [folders.tmp, attachmentsOf(host.dataFolder, scope.conversation)])
    mkdirSync(path, { recursive: true, mode: 0o700 });
  async function survey(): Promise<Layout> {
    const extras = { command: '', hooks: own.hooks, shared: [...own.shared, ...areas] };
    const layout = await layoutOf(scope, host, memory, new AbortController().signal, extras);
    own.ignore(layout.top, layout.sensitive);
    // Nothing can be mounted on a link, as the program's folder may hold for its packages.
    const isShownLink = ({ path }: Area): boolean =>
      areaOf(layout.areas, dirname(path))?.access === 'read' &&
      Boolean(lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
    return { ...layout, areas: layout.areas.filter((area) => !isShownLink(area)) };
  }
  const layout = await survey();
  const essentials = essentialsOf(layout);
  const allowed = () => [...hosts, ...(isOnline ? withMirrors(host.settings().hosts, own.toolSettings) : [])];
  // An agent may listen for orders on a port with no password, as opencode does.
  const network = await startNetwork(bwrap, allowed, () => {}, { forwards: false });
  try {
    const connection = await network.join({ consent, note });
    const inherited = sandboxEnvironment(host.secrets());
    const environment = mergeEnvironments(inherited, own.environment, connection.environment, variables);
    const command = { layout, folders, environment, words, note, relay: network.pid as number };
    return await bubblewrap
      .reside({ ...command, isOnline: true, isOneOff: true }, ({ isCurrent, ...residence }) =>
        run({ ...residence, isCurrent: async () => isCurrent() && essentialsOf(await survey()) === essentials }),
      )
      .finally(connection.leave);
  } finally {
    network.stop();
  }
}
