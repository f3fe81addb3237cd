import { join } from 'node:path';
import { Hono } from 'hono';
import type { SandboxStatus, ServerList } from '../../../shared/api/sandbox.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { neighboursIn } from '../../platform/data/neighbours.ts';
import type { Confinement } from '../../platform/processes/processes.ts';
import { removeFolder } from '../files/remove-folder.ts';
import type { Confined, Enclosure } from './enclosure.ts';
import { permissionNews } from './news.ts';
import { createPlaceholders } from './placeholders.ts';
import { findSupport, type Support, trySupport } from './support.ts';

export interface Sandbox extends Feature {
  /** The first call tries the sandbox out. */
  status(): SandboxStatus;
  /** Prepares the sandbox for a command, and clears up once `run` has ended. */
  confine<Result>(command: Confined, run: (confinement: Confinement) => Promise<Result>): Promise<Result>;
  servers(conversation: string): Promise<ServerList['servers']>;
  /** The host's loopback port that leads to a server which the conversation's commands run on `port`, if they run one. */
  forwardedPort(conversation: string, port: number): Promise<number | undefined>;
}

export function createSandbox(host: Host): Sandbox {
  const folder = join(host.dataFolder, 'sandbox');
  const rootOf = (conversation: string) => join(folder, encodeURIComponent(conversation).replaceAll('.', '%2E'));
  const hold = createPlaceholders(join(folder, '.ledgers'), neighboursIn(host.dataFolder));
  const enclosures = new Map<string, Enclosure>();
  const running = new Set<Promise<unknown>>();
  const found = findSupport();
  let tried: Support | undefined;

  function status(): SandboxStatus {
    tried ??= trySupport(found);
    return tried.kind === 'none' ? { available: false, reason: tried.reason } : { available: true, kind: tried.kind };
  }
  const servers: Sandbox['servers'] = async (conversation) => (await enclosures.get(conversation)?.servers()) ?? [];
  const serversAtHolder = host.atHolder('servers', servers);
  function release(conversation: string): void {
    enclosures.get(conversation)?.stop();
    enclosures.delete(conversation);
  }

  return {
    status,
    servers,
    release,
    async confine(command, run) {
      const { conversation } = command.context;
      const { createEnclosure } = await import('./enclosure.ts');
      const enclosure = enclosures.get(conversation) ?? createEnclosure(host, found, rootOf(conversation), hold);
      enclosures.set(conversation, enclosure);
      const result = enclosure.confine(command, run);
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
    routes: new Hono()
      .get('/sandbox', (c) => c.json(status()))
      .get('/conversations/:id/servers', async (c) => {
        await host.stateOf(c.req.param('id'));
        return c.json({ servers: await serversAtHolder(c.req.param('id')) } satisfies ServerList);
      }),
    erase(conversation) {
      release(conversation);
      return removeFolder(rootOf(conversation));
    },
    async close() {
      [...enclosures.keys()].forEach(release);
      await Promise.allSettled(running);
    },
  };
}
