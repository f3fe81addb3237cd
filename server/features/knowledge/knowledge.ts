// Documents that only one role can search.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { InWorkspace } from '../../../shared/api/conversations.ts';
import { DocumentQuery, KNOWLEDGE_LIMITS, KnowledgeDocument } from '../../../shared/api/library/studio.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import type { ChangeHook } from '../../library/editor/change-hooks.ts';
import { openLibrary } from '../../library/library.ts';
import { knownWorkspaces } from '../../library/loader/known-workspaces.ts';
import { neighboursIn } from '../../platform/data/neighbours.ts';
import { log } from '../../platform/log.ts';
import { forOwners } from '../../platform/route.ts';
import type { Scope, Tool } from '../../team/tool.ts';
import { addDocument, removeDocument } from './documents.ts';
import { inIndex } from './index-thread.ts';
import { keptById, migrate, nameById } from './migrate.ts';

const Documents = z.array(KnowledgeDocument);
const upload = { query: DocumentQuery, body: 'application/octet-stream', maxBytes: KNOWLEDGE_LIMITS.fileBytes };
const LIST = forOwners("A role's documents", Documents, { query: InWorkspace });
const ADD = forOwners('Add a document, in place of any of that name', Documents, upload);
const REMOVE = forOwners('Remove a document', Documents, { query: DocumentQuery });

const nameIn = (c: Context): string => parseOrRefuse(DocumentQuery, c.req.query()).name;

export function createKnowledge(host: Host): Feature & { onRoleChange: ChangeHook } {
  const { catalog } = host.use(openLibrary);
  const { identities } = catalog;
  const folder = join(host.dataFolder, 'knowledge');
  const pathOf = (key: string): string => join(folder, `role-${key}.db`);
  const neighbours = neighboursIn(host.dataFolder);

  /** One at a time on all servers, which bounds memory and keeps an upload from outliving its role's deletion. */
  const change = (work: () => Promise<void>): Promise<void> => neighbours.alone('knowledge', work);

  async function migrateWith(...more: string[]): Promise<void> {
    if (keptById(folder).length === 0) return;
    const workspaces = [...more, ...(await knownWorkspaces(host))];
    await change(() => migrate(folder, workspaces, catalog, pathOf));
  }

  /** For a role whose workspace was not known when the server started, and whose documents are still kept by id. */
  const migrateRole = async (workspace: string, id: string): Promise<void> =>
    existsSync(join(folder, nameById(id))) ? migrateWith(workspace) : undefined;

  function pathOfAgent({ project, role, setup: { source } }: Scope): string | undefined {
    // An agent keeps the id that it started with, though its role may have been renamed since.
    const key = identities.keyOf(project, role) ?? identities.keyOfUsed(project, { id: role, source });
    return key && pathOf(key);
  }

  /** Runs `work` on the database of the role that a request names, and responds with its documents. */
  async function answer(c: Context, work?: (path: string) => Promise<void>): Promise<Response> {
    const [workspace, id] = [host.workspaceAt(c.req.query('workspace')), c.req.param('role') ?? ''];
    function path(): string {
      const key = identities.keyOf(workspace, id);
      if (key) return pathOf(key);
      throw new Refusal('not_found', `There is no role "${clip(id, 100)}" in ${workspace}.`);
    }
    await migrateRole(workspace, id);
    if (work) await change(() => work(path()));
    return c.json(await inIndex('list', path()));
  }

  const search: Tool<{ query: string }> = {
    name: 'search_knowledge',
    description: "Search your role's own documents by keywords. Cite the sources.",
    parameters: z.object({ query: z.string().max(2000) }),
    access: 'read',
    prepare: ({ query }) => ({
      async run(context) {
        const path = pathOfAgent(context);
        const hits = path ? await inIndex('search', path, query) : [];
        const passages = hits.map(({ name, place, text }) => `[${name}, ${place}]\n${text}`);
        return passages.join('\n\n') || 'No passage has these words. Try others.';
      },
    }),
  };

  const routes = new Hono()
    .get('/roles/:role/knowledge', LIST, (c) => answer(c))
    .post('/roles/:role/knowledge', ADD, async (c) => {
      const [name, bytes] = [nameIn(c), Buffer.from(await c.req.arrayBuffer())];
      return answer(c, (path) => addDocument(path, name, bytes));
    })
    .delete('/roles/:role/knowledge', REMOVE, (c) => answer(c, (path) => removeDocument(path, nameIn(c))));

  return {
    routes,
    recover: () => migrateWith().catch(log.error),
    async equip(scope) {
      if (scope.setup.untrusted) return {};
      await migrateRole(scope.project, scope.role);
      const path = pathOfAgent(scope);
      // A role's database exists only while it has documents.
      return path && existsSync(path) ? { tools: [search] } : {};
    },
    async onRoleChange(workspace, file) {
      await migrateWith(workspace);
      identities.keyOfFile(workspace, file);
      return async (saved) => {
        if (saved) return void identities.keyOfFile(workspace, saved.file);
        const key = identities.retire(workspace, file);
        if (key) await change(async () => (existsSync(pathOf(key)) ? inIndex('erase', pathOf(key)) : undefined));
      };
    },
  };
}
