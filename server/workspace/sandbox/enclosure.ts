// What one conversation's commands share, made when the first of them starts.
import type { Host } from '../../app/feature.ts';
import type { Confinement } from '../../platform/processes/processes.ts';
import { sandboxEnvironment } from '../../platform/secrets/secrets.ts';
import type { ToolContext } from '../../team/tool.ts';
import { isInside } from '../files/paths.ts';
import { bubblewrapOptions, SETTINGS_FOLDER } from './bubblewrap.ts';
import { layoutOf } from './layout.ts';
import { type Network, startNetwork } from './network/network.ts';
import type { Hold } from './placeholders.ts';
import { createPrivateFolders, type PrivateFolders } from './private-folders.ts';
import { createRefusalCheck, REFUSAL_HINT } from './refusals.ts';
import { watchReplacements } from './replacements.ts';
import { createAuthorship } from './repositories/authorship.ts';
import { disarmGitlinks } from './repositories/disarm.ts';
import { seatbeltProfile } from './seatbelt.ts';
import { SANDBOX_EXEC, type Support } from './support.ts';

/** How long the network outlives its last command, so that the next need not start one. */
const IDLE_MS = 60_000;

export interface Confined {
  context: ToolContext;
  note(text: string): void;
}

export type Enclosure = ReturnType<typeof createEnclosure>;

export function createEnclosure(host: Host, support: Support, root: string, hold: Hold) {
  const linux = support.kind === 'bubblewrap' ? support : undefined;
  const { ran, isOwn } = createAuthorship();
  const memory = { isOwn, protected: new Set<string>(), hidden: new Set<string>() };
  let folders: Promise<PrivateFolders> | undefined;
  let network: Promise<Network> | undefined;
  let idle: NodeJS.Timeout | undefined;
  let commands = 0;

  function stop(): void {
    clearTimeout(idle);
    void network?.then((started) => started.stop()).catch(() => {});
    network = undefined;
  }

  function openNetwork(): Promise<Network> {
    const started: Promise<Network> = startNetwork(
      linux?.bwrap,
      () => host.settings().hosts,
      () => network === started && stop(),
    );
    return started;
  }

  async function confine<Result>({ context, note }: Confined, run: (confinement: Confinement) => Promise<Result>) {
    const { workspace, permissions, signal, consent } = context;
    const online = permissions !== 'readonly';
    if (online) network ??= openNetwork();
    folders ??= createPrivateFolders(root, workspace, linux && SETTINGS_FOLDER).catch((error: unknown) => {
      folders = undefined;
      throw error;
    });
    const [layout, own, shared] = await Promise.all([
      layoutOf(context, host, memory, signal),
      folders,
      online && network,
    ]);
    const joined = shared ? await shared.join({ consent, note }) : undefined;
    const environment = { ...sandboxEnvironment(host.secrets()), ...own.environment, ...joined?.environment };
    let held: Awaited<ReturnType<Hold>> | undefined;
    const [ended, breach] = [new AbortController(), new AbortController()];
    const refusals = createRefusalCheck();
    const began = Date.now();
    try {
      if (!linux) {
        own.ignore(layout.top, layout.sensitive);
        const wrapper = [SANDBOX_EXEC, '-p', seatbeltProfile(layout, own, joined?.ports ?? [])];
        return await run({ wrapper, environment: { ...environment, HOME: own.home, TMPDIR: own.tmp } });
      }
      held = await hold(layout.frozen);
      own.ignore(layout.top, [...layout.sensitive, ...held.made]);
      const options = bubblewrapOptions({ ...layout, frozen: held.points }, own, workspace);
      const start = shared
        ? [linux.nsenter, `--target=${shared.pid}`, '--user', '--net', '--preserve-credentials', linux.bwrap]
        : [linux.bwrap, '--unshare-net'];
      const hidden = layout.areas.filter(({ path, access }) => access === 'hidden' && isInside(workspace, path));
      watchReplacements(
        [...held.points, ...layout.sensitive, ...hidden.map(({ path }) => path)],
        ended.signal,
        (path) => {
          breach.abort();
          note(
            `Ended because ${path} was replaced or removed outside the sandbox, which left it unprotected. Run the command again.`,
          );
        },
      );
      const wrapper = [...start, ...options];
      return await run({ wrapper, environment, ownsProcesses: true, breach: breach.signal, overhear: refusals.read });
    } finally {
      ended.abort();
      if (!breach.signal.aborted) ran(began);
      if (refusals.found() && permissions !== 'readonly') note(REFUSAL_HINT);
      joined?.leave();
      await held?.release();
      if (permissions !== 'readonly') await disarmGitlinks(workspace, layout, note);
    }
  }

  return {
    stop,
    servers: async () => (await (await network?.catch(() => undefined))?.servers()) ?? [],
    confine<Result>(command: Confined, run: (confinement: Confinement) => Promise<Result>): Promise<Result> {
      clearTimeout(idle);
      commands++;
      return confine(command, run).finally(() => {
        if (--commands === 0) idle = setTimeout(stop, IDLE_MS).unref();
      });
    },
  };
}
