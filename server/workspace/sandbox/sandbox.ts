import { join } from 'node:path';
import { Hono } from 'hono';
import { SandboxStatus, ServerList } from '../../../shared/api/sandbox.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { neighboursIn } from '../../platform/data/neighbours.ts';
import type { Confinement } from '../../platform/processes/processes.ts';
import { forOperators } from '../../platform/route.ts';
import { removeFolder } from '../files/remove-folder.ts';
import type { ConversationSandbox, SandboxedCommand } from './conversation-sandbox.ts';
import { permissionNews } from './news.ts';
import { createPlaceholders } from './placeholders.ts';
import { findSupport, type Support, trySupport } from './support.ts';

export interface Sandbox extends Feature {
  /** The first call tests that the sandbox works. */
  status(): SandboxStatus;
  /** Prepares the sandbox for a command, and clears up once `run` has ended. */
  confine<Result>(command: SandboxedCommand, run: (confinement: Confinement) => Promise<Result>): Promise<Result>;
  servers(conversation: string): Promise<ServerList['servers']>;
  /** The host's loopback port that leads to a server which the conversation's commands run on `port`, if they run one. */
  forwardedPort(conversation: string, port: number): Promise<number | undefined>;
}

export function createSandbox(host: Host): Sandbox {
  const folder = join(host.dataFolder, 'sandbox');
  const rootOf = (conversation: string) => join(folder, encodeURIComponent(conversation).replaceAll('.', '%2E'));
  const hold = createPlaceholders(join(folder, '.ledgers'), neighboursIn(host.dataFolder));
  const sandboxes = new Map<string, ConversationSandbox>();
  const running = new Set<Promise<unknown>>();
  const found = findSupport();
  let tried: Support | undefined;

  function status(): SandboxStatus {
    tried ??= trySupport(found);
    return tried.kind === 'none' ? { available: false, reason: tried.reason } : { available: true, kind: tried.kind };
  }
  const servers: Sandbox['servers'] = async (conversation) => (await sandboxes.get(conversation)?.servers()) ?? [];
  const serversOf = host.onConversationServer('servers', servers);
  function release(conversation: string): void {
    sandboxes.get(conversation)?.stop();
    sandboxes.delete(conversation);
  }

  const routes = new Hono();
  routes.get('/sandbox', forOperators('Whether commands have a sandbox', SandboxStatus), (c) => c.json(status()));
  const serversRoute = forOperators('What its sandboxed commands listen on', ServerList);
  routes.get('/conversations/:id/servers', serversRoute, async (c) => {
    await host.stateOf(c.req.param('id'));
    return c.json({ servers: await serversOf(c.req.param('id')) } satisfies ServerList);
  });

  return {
    status,
    servers,
    release,
    async confine(command, run) {
      const { conversation } = command.context;
      const { createConversationSandbox } = await import('./conversation-sandbox.ts');
      const sandbox = sandboxes.get(conversation) ?? createConversationSandbox(host, found, rootOf(conversation), hold);
      sandboxes.set(conversation, sandbox);
      const result = sandbox.confine(command, run);
      running.add(result);
      return result.finally(() => running.delete(result));
    },
    async forwardedPort(conversation, port) {
      const all = await servers(conversation);
      // An agent may also use the address that it gave the user.
      return (all.find((server) => server.port === port) ?? all.find(({ hostPort }) => hostPort === port))?.hostPort;
    },
    equip(scope) {
      const support = tried ?? found;
      return { news: { permissions: permissionNews(scope, support.kind === 'none' ? support.reason : undefined) } };
    },
    routes,
    erase(conversation) {
      release(conversation);
      return removeFolder(rootOf(conversation));
    },
    async close() {
      [...sandboxes.keys()].forEach(release);
      await Promise.allSettled(running);
    },
  };
}
