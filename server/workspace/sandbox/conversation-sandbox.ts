// Sandboxes one conversation's commands. They share private folders and a network, made when the first one starts.
import type { Host } from '../../app/feature.ts';
import type { Confinement } from '../../platform/processes/processes.ts';
import type { ToolContext } from '../../team/tool.ts';
import { isInside } from '../files/paths.ts';
import { createAuthorships } from './authorship.ts';
import { bubblewrapOptions, SETTINGS_FOLDER } from './bubblewrap.ts';
import { mergeEnvironments, sandboxEnvironment } from './environment.ts';
import { layoutOf } from './layout.ts';
import { type Network, startNetwork } from './network/network.ts';
import type { HoldPlaceholders } from './placeholders.ts';
import { createPrivateFolders, type PrivateFolders } from './private-folders.ts';
import { withHints } from './refusals.ts';
import { watchReplacements } from './replacements.ts';
import { disableUnsafeGitlinks } from './repositories/unsafe-gitlinks.ts';
import { createSeatbelt } from './seatbelt/seatbelt.ts';
import type { Support } from './support.ts';
import { withMirrors } from './toolchains/mirrors.ts';

/** How long the network outlives its last command, so that the next need not start one. */
const IDLE_MS = 60_000;
const REPLACED = 'was replaced or removed outside the sandbox, which left it unprotected. Run the command again.';

export interface SandboxedCommand {
  context: ToolContext;
  command: string;
  /** Hidden paths that the user lets this command read, each as it was named and as it really is. */
  read?: Map<string, string>;
  /** Adds a remark for the agent to the command's output. */
  note(text: string): void;
}

type Run<Result> = (confinement: Confinement) => Promise<Result>;
export type ConversationSandbox = ReturnType<typeof createConversationSandbox>;

export function createConversationSandbox(host: Host, support: Support, root: string, hold: HoldPlaceholders) {
  const linux = support.kind === 'bubblewrap' ? support : undefined;
  const authorship = host.use(createAuthorships).in(root);
  const memory = { isFromCommand: authorship.isTeams, protected: new Set<string>(), hidden: new Set<string>() };
  const seatbelt = createSeatbelt();
  let creatingFolders: Promise<PrivateFolders> | undefined;
  let network: Promise<Network> | undefined;
  let idle: NodeJS.Timeout | undefined;
  let commands = 0;

  function stop(): void {
    clearTimeout(idle);
    void network?.then((started) => started.stop()).catch(() => {});
    network = undefined;
  }

  function openNetwork({ toolSettings }: PrivateFolders): Promise<Network> {
    const stopIfCurrent = () => network === started && stop();
    const hosts = () => withMirrors(host.settings().hosts, toolSettings);
    const started: Promise<Network> = startNetwork(linux?.bwrap, hosts, stopIfCurrent);
    return started;
  }

  async function confine<Result>(
    { context, command, read, note }: SandboxedCommand,
    run: Run<Result>,
  ): Promise<Result> {
    const { workspace, permissions, signal, consent } = context;
    const online = permissions !== 'readonly';
    creatingFolders ??= createPrivateFolders(root, workspace, linux && SETTINGS_FOLDER).catch((error: unknown) => {
      creatingFolders = undefined;
      throw error;
    });
    const folders = await creatingFolders;
    if (online) network ??= openNetwork(folders);
    const [layout, sharedNetwork] = await Promise.all([
      layoutOf(context, host, memory, signal, { ...folders, read }),
      online && network,
    ]);
    const connection = sharedNetwork ? await sharedNetwork.join({ consent, note }) : undefined;
    const secrets = host.secrets();
    const environment = mergeEnvironments(sandboxEnvironment(secrets), folders.environment, connection?.environment);
    let placeholders: Awaited<ReturnType<HoldPlaceholders>> | undefined;
    const [ended, breach] = [new AbortController(), new AbortController()];
    const runWithHints = withHints(run, note, {
      layout,
      folders,
      workspace,
      dataFolder: host.dataFolder,
      isReadonly: !online,
      secrets,
    });
    const endWork = authorship.beginCommand(command, layout.sensitive);
    try {
      if (!linux) {
        folders.ignore(layout.top, layout.sensitive);
        return await seatbelt({ layout, folders, ports: connection?.ports ?? [], environment }, runWithHints);
      }
      placeholders = await hold(layout.readOnly);
      folders.ignore(layout.top, [...layout.sensitive, ...placeholders.made]);
      const options = bubblewrapOptions({ ...layout, readOnly: placeholders.points }, folders, workspace);
      const launcher = sharedNetwork
        ? [linux.nsenter, `--target=${sharedNetwork.pid}`, '--user', '--net', '--preserve-credentials', linux.bwrap]
        : [linux.bwrap, '--unshare-net'];
      const hidden = layout.areas.filter(({ path, access }) => access === 'hidden' && isInside(workspace, path));
      const mounted = [...placeholders.points, ...layout.sensitive, ...hidden.map(({ path }) => path)];
      watchReplacements(mounted, ended.signal, (path) => {
        breach.abort();
        note(`Ended because ${path} ${REPLACED}`);
      });
      const wrapper = [...launcher, ...options];
      return await runWithHints({ wrapper, environment, hasPidNamespace: true, breach: breach.signal });
    } finally {
      ended.abort();
      endWork();
      connection?.leave();
      await placeholders?.release();
      if (permissions !== 'readonly') await disableUnsafeGitlinks(workspace, layout, note);
    }
  }

  return {
    stop,
    servers: async () => (await (await network?.catch(() => undefined))?.servers()) ?? [],
    confine<Result>(command: SandboxedCommand, run: Run<Result>): Promise<Result> {
      clearTimeout(idle);
      commands++;
      return confine(command, run).finally(() => {
        if (--commands === 0) idle = setTimeout(stop, IDLE_MS).unref();
      });
    },
  };
}
