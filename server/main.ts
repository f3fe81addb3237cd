// The one place where implementations are wired together.
import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { CommandOf } from '../shared/commands.ts';
import { LEADER_ROLE, type PermissionMode } from '../shared/names.ts';
import { Refusal } from '../shared/refusal.ts';
import { clip, messageOf } from '../shared/text.ts';
import { readJsonLines, writeJsonLines } from './archive/jsonl.ts';
import { writeMarkdown } from './archive/markdown.ts';
import { createCatalog } from './catalog/catalog.ts';
import type { Address, DataFolder } from './data/data-folder.ts';
import { readSettings } from './data/settings.ts';
import { demoModel } from './demo/demo-model.ts';
import { createDemoWorkspace } from './demo/demo-workspace.ts';
import { createModels } from './models/models.ts';
import { permit } from './permissions/permit.ts';
import { SqliteStore } from './store/sqlite-store.ts';
import { Conversations, noSuchConversation } from './team/conversations.ts';
import { readPages } from './team/journal.ts';
import { createWorkTools } from './tools/work-tools.ts';
import { listen } from './transport/listen.ts';
import type { Services } from './transport/services.ts';
import { redact } from './workspace/secrets.ts';

export interface ServerOptions {
  host: string;
  port: number;
  workspace: string;
  roles: string[];
  permissions?: PermissionMode;
}

export interface Server extends Address {
  /** Continues the conversations that an earlier server left at work. */
  recover(): Promise<void>;
  clients(): number;
  /** With a reason, working conversations are paused. Without one, the next server continues them. */
  close(pauseReason?: string): Promise<void>;
}

/** A path beside the built server. */
const built = (path: string): URL => new URL(path, import.meta.url);

export const openCatalog = (dataFolder: string, trusted: string[]): ReturnType<typeof createCatalog> =>
  createCatalog({ builtIn: fileURLToPath(built('../roles')), user: join(dataFolder, 'roles'), trusted });

/** The caller holds the data folder's lock. */
export async function startServer(data: DataFolder, options: ServerOptions): Promise<Server> {
  let settings = readSettings(data);
  const token = process.env.MUSTER_TOKEN?.trim() || data.token();
  const models = createModels({ dataFolder: data.path, env: process.env });
  const secrets = (): string[] => [token, ...models.secrets()];
  const catalog = openCatalog(data.path, options.roles);
  const work = createWorkTools({ dataFolder: data.path, secrets });
  const store = new SqliteStore(data.file('muster.db'), built('sqlite-worker.js'));
  const conversations = new Conversations(
    {
      store,
      catalog,
      tools: work.tools,
      permit,
      model: ({ demo }) => (demo ? demoModel : models.current()),
      limits: () => settings.limits,
    },
    { lastAlive: data.lastAlive(), onRelease: work.release },
  );

  function workspaceAt(path = ''): string {
    const folder = resolve(options.workspace, path);
    try {
      if (statSync(folder).isDirectory()) return realpathSync(folder);
    } catch {}
    throw new Refusal('invalid', `The workspace ${clip(folder, 300)} is not a folder that Muster can open.`);
  }

  const place = async ({ workspace, permissions, demo }: Partial<CommandOf<'create'>>) => ({
    workspace: demo ? await createDemoWorkspace() : workspaceAt(workspace),
    permissions: permissions ?? options.permissions ?? settings.permissions,
  });

  const services: Services = {
    conversations,
    store,
    status: () => ({
      workspace: options.workspace,
      permissions: options.permissions ?? settings.permissions,
      model: models.describe(),
    }),
    roles: (workspace) => catalog.list(workspaceAt(workspace)),
    saveModel: models.save,
    testModel: models.test,
    redact: (text) => redact(text, secrets()),
    reloadSettings() {
      settings = readSettings(data);
    },
    async create(command) {
      const { role = LEADER_ROLE, supervision = settings.supervision, budget, demo, workflow } = command;
      if (workflow) throw new Refusal('not_found', `There is no workflow "${clip(workflow, 100)}".`);
      return conversations.create(role, {
        ...(await place(command)),
        supervision,
        budget: budget?.tokens,
        demo,
      });
    },
    async delete(id) {
      await conversations.delete(id);
      await work.erase(id);
    },
    async export(id, format) {
      const listing = (await store.list()).find((other) => other.id === id);
      if (!listing) throw noSuchConversation(id);
      return format === 'jsonl'
        ? writeJsonLines(readPages(store, id))
        : writeMarkdown(listing.title, readPages(store, id));
    },
    async import(text, workspace) {
      const entries = await readJsonLines(redact(text, secrets()));
      // A file must not choose which folder its team works in, or how freely.
      const created = entries[0]?.event;
      if (created?.type === 'conversation.created')
        Object.assign(created, await place({ workspace, demo: created.demo }));
      return conversations.import(entries);
    },
  };

  await store.opened();
  const listener = await listen(services, { ...options, token, clientFolder: fileURLToPath(built('client')) });
  data.setAddress({ url: listener.url, token });
  return {
    url: listener.url,
    token,
    clients: listener.clients,
    recover: async () => {
      await conversations.recoverAll((error) => console.error(messageOf(error)));
      data.keepAlive();
    },
    async close(pauseReason) {
      data.setAddress(undefined);
      await conversations.close(pauseReason);
      await listener.close();
      await store.close();
    },
  };
}
