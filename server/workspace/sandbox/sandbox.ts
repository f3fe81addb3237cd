import { Hono } from 'hono';
import { SandboxStatus, ServerList } from '../../../shared/api/sandbox.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';
import type { Confinement } from '../../platform/processes/processes.ts';
import { forOperators } from '../../platform/route.ts';
import { namesIn } from '../files/paths.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { createAuthorships } from './authorship.ts';
import type { ConversationSandbox, SandboxedCommand } from './conversation-sandbox.ts';
import { permissionNews } from './news.ts';
import { openMirrorsIn, privateFoldersOf } from './places.ts';
import type { OpenSandbox, Verdict } from './probe/probe.ts';
import { createVerdicts } from './probe/verdicts.ts';
import type { Residence, Resident } from './resident.ts';

export interface Sandbox extends Feature {
  /** Waits until the sandbox has been proved, or has failed to be. */
  status(): Promise<SandboxStatus>;
  /** Prepares the sandbox for a command, and clears up once `run` has ended. */
  confine<Result>(command: SandboxedCommand, run: (confinement: Confinement) => Promise<Result>): Promise<Result>;
  /** The same for a program that stays. It may write only while a command of the same scope is being confined. */
  reside<Result>(resident: Resident, run: (residence: Residence) => Promise<Result>): Promise<Result>;
  servers(conversation: string): Promise<ServerList['servers']>;
  /** The host's loopback port that leads to a server which the conversation's commands run on `port`, if they run one. */
  forwardedPort(conversation: string, port: number): Promise<number | undefined>;
}

/** The probe starts some twenty processes, so it lets the server answer its first requests. */
const PROBE_AFTER_MS = 2000;

const statusOf = ({ support, obstacle }: Verdict): SandboxStatus =>
  support ? { available: true, kind: support.kind } : { available: false, ...obstacle };

export function createSandbox(host: Host): Sandbox {
  const rootOf = (conversation: string) => privateFoldersOf(host.dataFolder, conversation).root;
  const sandboxes = new Map<string, ConversationSandbox>();
  /** The commands that run, and the sandboxes that are stopping. */
  const running = new Set<Promise<unknown>>();
  function track<Result>(work: Promise<Result>): Promise<Result> {
    running.add(work);
    return work.finally(() => running.delete(work));
  }

  async function opener(): Promise<OpenSandbox> {
    const { createConversationSandbox } = await import('./conversation-sandbox.ts');
    return (support, root) => createConversationSandbox(host, support, root);
  }
  const verdicts = createVerdicts(async (closing) => {
    const { probe } = await import('./probe/probe.ts');
    return probe(host, await opener(), closing);
  });
  const status = () => verdicts.current().then(statusOf);
  let probing: NodeJS.Timeout | undefined;
  /** So that the first command need not wait for it. */
  function probeAhead(): void {
    probing ??= setTimeout(() => verdicts.current().catch(log.error), PROBE_AFTER_MS).unref();
  }
  const servers: Sandbox['servers'] = async (conversation) => (await sandboxes.get(conversation)?.servers()) ?? [];
  const serversOf = host.onConversationServer('servers', servers);
  async function release(conversation: string): Promise<void> {
    const sandbox = sandboxes.get(conversation);
    sandboxes.delete(conversation);
    host.use(createAuthorships).forget(rootOf(conversation));
    if (sandbox) await track(sandbox.stop());
  }

  async function sandboxOf(conversation: string): Promise<ConversationSandbox> {
    const [{ support, obstacle }, open] = await Promise.all([verdicts.current(), opener()]);
    if (!support) throw new Error(`Nothing was run, because there is no sandbox any more. ${obstacle.reason}`);
    const sandbox = sandboxes.get(conversation) ?? open(support, rootOf(conversation));
    sandboxes.set(conversation, sandbox);
    return sandbox;
  }

  const routes = new Hono();
  routes.get('/sandbox', forOperators('Whether commands have a sandbox', SandboxStatus), async (c) =>
    c.json(await status()),
  );
  routes.post('/sandbox/check', forOperators('Try the sandbox again, as after a remedy', SandboxStatus), async (c) =>
    c.json(statusOf(await verdicts.renew())),
  );
  const serversRoute = forOperators('What its sandboxed commands listen on', ServerList);
  routes.get('/conversations/:id/servers', serversRoute, async (c) => {
    await host.stateOf(c.req.param('id'));
    return c.json({ servers: await serversOf(c.req.param('id')) } satisfies ServerList);
  });

  return {
    status,
    servers,
    release,
    confine: async (command, run) => track((await sandboxOf(command.context.conversation)).confine(command, run)),
    reside: async (resident, run) => track((await sandboxOf(resident.scope.conversation)).reside(resident, run)),
    async forwardedPort(conversation, port) {
      const all = await servers(conversation);
      // An agent may also use the address that it gave the user.
      return (all.find((server) => server.port === port) ?? all.find(({ hostPort }) => hostPort === port))?.hostPort;
    },
    equip(scope) {
      if (scope.permissions !== 'unrestricted' && scope.setup.tools.includes('run_command')) probeAhead();
      return { news: { permissions: permissionNews(scope, verdicts.latest()?.obstacle?.reason) } };
    },
    start: probeAhead,
    routes,
    async recover() {
      if (namesIn(openMirrorsIn(host.dataFolder)).length > 0)
        await (await import('../mirror/mirrors.ts')).recoverMirrors(host);
    },
    async erase(conversation) {
      await release(conversation);
      await removeFolder(rootOf(conversation));
    },
    async close() {
      clearTimeout(probing);
      await Promise.allSettled([verdicts.close(), ...running]);
      await Promise.allSettled([...sandboxes.keys()].map(release));
    },
  };
}
