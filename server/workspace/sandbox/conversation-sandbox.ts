// Sandboxes one conversation's commands. They share private folders and a network, made when the first one starts.
import { join } from 'node:path';
import type { Host } from '../../app/feature.ts';
import { type Confinement, startShell } from '../../platform/processes/processes.ts';
import type { ToolContext } from '../../team/tool.ts';
import { environmentIn } from '../checkouts/checkout.ts';
import { createMirrors } from '../mirror/mirrors.ts';
import { createAuthorships } from './authorship.ts';
import { createBubblewrap } from './bubblewrap/bubblewrap.ts';
import { SETTINGS_FOLDER } from './bubblewrap/options.ts';
import { mergeEnvironments, sandboxEnvironment } from './environment.ts';
import { type Area, layoutOf } from './layout.ts';
import { type Network, startNetwork } from './network/network.ts';
import { createPrivateFolders, type PrivateFolders } from './private-folders.ts';
import { withHints } from './refusals.ts';
import { createOwnership } from './repositories/ownership.ts';
import { type Residence, type Resident, reside } from './resident.ts';
import { createSeatbelt } from './seatbelt/seatbelt.ts';
import type { Support } from './support.ts';
import { withMirrors } from './toolchains/mirrors.ts';

/** How long the sandbox stays up after its last command. */
const IDLE_MS = 120_000;

export interface SandboxedCommand {
  context: ToolContext;
  command: string;
  /** Hidden paths that the user lets this command read, each as it was named and as it really is. */
  read?: Map<string, string>;
  /** Folders that Muster itself shows to this command. */
  areas?: Area[];
  /** Adds a remark for the agent to the command's output. */
  note(text: string): void;
}

type Run<Result> = (confinement: Confinement) => Promise<Result>;
export type ConversationSandbox = ReturnType<typeof createConversationSandbox>;

export function createConversationSandbox(host: Host, support: Support, root: string) {
  const linux = support.kind === 'bubblewrap' ? support : undefined;
  const bubblewrap = linux && createBubblewrap(linux, createMirrors(host, join(root, 'git')));
  const seatbelt = createSeatbelt();
  const authorship = host.use(createAuthorships).in(root);
  const memory = {
    isFromCommand: authorship.isTeams,
    isTeamsRepository: createOwnership(join(root, 'taken-over.json'), authorship),
    hidden: new Set<string>(),
  };
  let creatingFolders: Promise<PrivateFolders> | undefined;
  let network: Promise<Network> | undefined;
  let idle: NodeJS.Timeout | undefined;
  let commands = 0;

  async function stop(): Promise<void> {
    clearTimeout(idle);
    void network?.then((started) => started.stop()).catch(() => {});
    network = undefined;
    await bubblewrap?.stop();
  }

  function openNetwork({ toolSettings }: PrivateFolders): Promise<Network> {
    const stopIfCurrent = () => network === started && stop();
    const hosts = () => withMirrors(host.settings().hosts, toolSettings);
    const started: Promise<Network> = startNetwork(linux?.bwrap, hosts, stopIfCurrent);
    return started;
  }

  async function confine<Result>(
    { context, command, read, areas = [], note }: SandboxedCommand,
    run: Run<Result>,
  ): Promise<Result> {
    const { workspace, permissions, signal, consent } = context;
    const isOnline = permissions !== 'readonly';
    creatingFolders ??= createPrivateFolders(root, workspace, linux && SETTINGS_FOLDER).catch((error: unknown) => {
      creatingFolders = undefined;
      throw error;
    });
    const folders = await creatingFolders;
    network ??= openNetwork(folders);
    const [layout, shared] = await Promise.all([
      layoutOf(context, host, memory, signal, { ...folders, shared: [...folders.shared, ...areas], command, read }),
      network,
    ]);
    folders.ignore(layout.top, layout.sensitive);
    const secrets = host.secrets();
    const environment = mergeEnvironments(sandboxEnvironment(secrets), folders.environment);
    const connection = isOnline ? await shared.join({ consent, note }) : undefined;
    const online = Object.entries(mergeEnvironments(environment, connection?.environment));
    const variables = Object.fromEntries(online.filter(([name, value]) => value !== environment[name]));
    const surroundings = { layout, folders, workspace, dataFolder: host.dataFolder, isReadonly: !isOnline, secrets };

    function runIn(openShell: Confinement['openShell']): Promise<Result> {
      const endWork = authorship.beginCommand(command, [...memory.hidden]);
      return withHints(run, note, surroundings)({ openShell, variables }).finally(endWork);
    }
    try {
      const common = { layout, folders, environment };
      const isOneOff = Boolean(read?.size);
      if (bubblewrap)
        return await bubblewrap.confine({ ...common, relay: shared.pid as number, isOnline, isOneOff, note }, runIn);
      const own = { environment: environmentIn(layout.checkout, environment), ports: connection?.ports ?? [] };
      return await seatbelt({ ...common, ...own }, (launch) => runIn(() => startShell(launch)));
    } finally {
      connection?.leave();
    }
  }

  function keepUpFor<Result>(work: () => Promise<Result>): Promise<Result> {
    clearTimeout(idle);
    commands++;
    return work().finally(() => {
      if (--commands === 0) idle = setTimeout(stop, IDLE_MS).unref();
    });
  }

  return {
    stop,
    servers: async () => (await (await network?.catch(() => undefined))?.servers()) ?? [],
    confine: <Result>(command: SandboxedCommand, run: Run<Result>) => keepUpFor(() => confine(command, run)),
    async reside<Result>(resident: Resident, run: (residence: Residence) => Promise<Result>): Promise<Result> {
      if (!linux || !bubblewrap) throw new Error('Only the sandbox on Linux can hold an outside agent.');
      return keepUpFor(() => reside({ host, bwrap: linux.bwrap, bubblewrap, memory, root }, resident, run));
    },
  };
}
