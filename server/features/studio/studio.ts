// The routes of the editor for roles, skills and workflows, and the first agent's `propose` tool.
import { type Context, Hono } from 'hono';
import { InWorkspace } from '../../../shared/api/conversations.ts';
import { ChangeRole, RoleForm } from '../../../shared/api/library/role-form.ts';
import {
  Checked,
  CheckFile,
  CreateFile,
  DefinitionFile,
  DefinitionList,
  DefinitionQuery,
  DuplicateFile,
  SaveFile,
} from '../../../shared/api/library/studio.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { skillSettings } from '../../library/editor/change-hooks.ts';
import { type Editor, openEditor } from '../../library/editor/editor.ts';
import { openLibrary } from '../../library/library.ts';
import { bodyOf, forOwners } from '../../platform/route.ts';
import { createKnowledge } from '../knowledge/knowledge.ts';
import { createMcp } from '../mcp/mcp.ts';
import { proposeTool } from './propose.ts';

const query = InWorkspace;
const LIST = forOwners('The files of a kind: `role`, `skill` or `workflow`', DefinitionList, { query });
const CREATE = forOwners('Make a file; 409 if that place has its name', DefinitionFile, { query, body: CreateFile });
const CHECK = forOwners('Check a text; 200 for a faulty one too', Checked, { query, body: CheckFile });
const FORM = forOwners("Read a role's text as a form, and change a field; nothing is saved", RoleForm, {
  query,
  body: ChangeRole,
});
const DUPLICATE = forOwners('Copy a file under a new name', DefinitionFile, { query, body: DuplicateFile });
const READ = forOwners('Read a file', DefinitionFile, { query: DefinitionQuery });
const SAVE = forOwners('Save a file; 409 if it changed since it was read', DefinitionFile, {
  query: DefinitionQuery,
  body: SaveFile,
});
const DELETE = forOwners('Delete a file', DefinitionList, { query: DefinitionQuery });

export function createStudio(host: Host): Feature {
  const { catalog, roles, skills, workflows } = host.use(openLibrary);

  function editorOf(kind: string | undefined, workspace: string): Editor {
    if (kind === 'role') return openEditor(roles, host, workspace, host.use(createKnowledge).onRoleChange);
    if (kind === 'skill') return openEditor(skills, host, workspace, skillSettings(host, skills));
    if (kind === 'workflow') return openEditor(workflows, host, workspace);
    throw new Refusal('not_found', 'The studio edits only: role, skill, workflow.');
  }
  const editor = (c: Context): Editor => editorOf(c.req.param('kind'), host.workspaceAt(c.req.query('workspace')));
  const fileOf = (c: Context): string => parseOrRefuse(DefinitionQuery, c.req.query()).file;

  const routes = new Hono()
    .get('/studio/:kind', LIST, (c) => c.json(editor(c).list()))
    .post('/studio/:kind', CREATE, async (c) => {
      const { text, place } = await bodyOf(c, CreateFile);
      return c.json(await editor(c).create(text, place));
    })
    .post('/studio/:kind/check', CHECK, async (c) => c.json(editor(c).check((await bodyOf(c, CheckFile)).text)))
    .post('/studio/role/form', FORM, async (c) => {
      const { text, change } = await bodyOf(c, ChangeRole);
      const workspace = host.workspaceAt(c.req.query('workspace'));
      const { formOf } = await import('../../library/roles/form/form.ts');
      return c.json(formOf(text, change, (one) => catalog.draft(one, workspace)));
    })
    .post('/studio/:kind/duplicate', DUPLICATE, async (c) => {
      const { file, name, place } = await bodyOf(c, DuplicateFile);
      return c.json(await editor(c).duplicate(file, name, place));
    })
    .get('/studio/:kind/file', READ, (c) => c.json(editor(c).read(fileOf(c))))
    .put('/studio/:kind/file', SAVE, async (c) => {
      const { text, version } = await bodyOf(c, SaveFile);
      return c.json(await editor(c).save(fileOf(c), text, version));
    })
    .delete('/studio/:kind/file', DELETE, async (c) => {
      await editor(c).remove(fileOf(c));
      return c.json(editor(c).list());
    });

  const { tool, forget } = proposeTool(editorOf, host.use(createMcp).editor);
  return { routes, equip: ({ agent }) => (agent === LEADER ? { tools: [tool] } : {}), erase: async (id) => forget(id) };
}
