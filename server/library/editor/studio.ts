// The file editor of shared/api/studio.ts, and the first agent's `propose` tool.
import { type Context, Hono } from 'hono';
import type { z } from 'zod';
import { CheckFile, CreateFile, DefinitionQuery, DuplicateFile, SaveFile } from '../../../shared/api/studio.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import { parseJson, parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import type { DefinitionKind, Feature, Host } from '../../app/feature.ts';
import type { ServerEditor } from '../../features/mcp/config/editor.ts';
import type { SettingsFile } from '../../platform/settings/settings.ts';
import { type Follower, skillSettings } from './dependants.ts';
import { type Editor, openEditor } from './editor.ts';
import { proposeTool } from './propose.ts';

const bodyOf = async <Schema extends z.ZodType>(c: Context, schema: Schema): Promise<z.infer<Schema>> =>
  parseOrRefuse(schema, parseJson(await c.req.text()));

export function createStudio(
  host: Host,
  shelves: readonly DefinitionKind[],
  {
    mcp,
    knowledge,
    settings,
  }: { mcp: { editor: ServerEditor }; knowledge: { follow: Follower }; settings: SettingsFile },
): Feature {
  function editorOf(kind: string | undefined, workspace: string): Editor {
    const shelf = shelves.find((one) => one.kind === kind);
    if (!shelf) throw new Refusal('not_found', `The studio edits only: ${shelves.map((one) => one.kind).join(', ')}.`);
    const followers = { role: knowledge.follow, skill: skillSettings(host, shelf, settings), workflow: undefined };
    return openEditor(shelf, host.dataFolder, workspace, followers[shelf.kind]);
  }
  const editor = (c: Context): Editor => editorOf(c.req.param('kind'), host.workspaceAt(c.req.query('workspace')));
  const fileOf = (c: Context): string => parseOrRefuse(DefinitionQuery, c.req.query()).file;

  const routes = new Hono()
    .get('/studio/:kind', (c) => c.json(editor(c).list()))
    .get('/studio/:kind/file', (c) => c.json(editor(c).read(fileOf(c))))
    .post('/studio/:kind/check', async (c) => c.json(editor(c).check((await bodyOf(c, CheckFile)).text)))
    .post('/studio/:kind', async (c) => {
      const { text, place } = await bodyOf(c, CreateFile);
      return c.json(await editor(c).create(text, place));
    })
    .put('/studio/:kind/file', async (c) => {
      const { text, version } = await bodyOf(c, SaveFile);
      return c.json(await editor(c).save(fileOf(c), text, version));
    })
    .post('/studio/:kind/duplicate', async (c) => {
      const { file, name, place } = await bodyOf(c, DuplicateFile);
      return c.json(await editor(c).duplicate(file, name, place));
    })
    .delete('/studio/:kind/file', async (c) => {
      await editor(c).remove(fileOf(c));
      return c.json(editor(c).list());
    });

  const { tool, forget } = proposeTool(editorOf, mcp.editor);
  const equipment = { tools: [tool] };
  return { routes, equip: ({ agent }) => (agent === LEADER ? equipment : {}), erase: async (id) => forget(id) };
}
