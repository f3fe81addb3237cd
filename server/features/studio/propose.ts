// The tool by which an agent offers the user a role, skill, workflow or MCP server.
import { z } from 'zod';
import { DefinitionKindName } from '../../../shared/api/library/studio.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import { changedMeanwhile } from '../../library/editor/disk.ts';
import type { Editor } from '../../library/editor/editor.ts';
import type { Scope, Tool } from '../../team/tool.ts';
import { unifiedDiff } from '../../workspace/files/unified-diff.ts';
import type { ServerEditor } from '../mcp/config/edit.ts';

const Args = z.object({
  kind: z.enum([...DefinitionKindName.options, 'mcp']),
  content: z.string().optional(),
  name: z.string().optional(),
});
type Args = z.infer<typeof Args>;

const CAUTIONS: Record<Args['kind'], string> = {
  role: 'This saves a role, which later conversations use too.',
  skill: 'This saves a skill, which later conversations use too.',
  workflow: 'This saves a workflow, which later conversations use too.',
  mcp: 'This saves an MCP server. It runs outside the sandbox with all your rights, in later conversations too.',
};

export function proposeTool(editorOf: (kind: DefinitionKindName, workspace: string) => Editor, servers: ServerEditor) {
  /** By conversation: the diff that the user was last asked about. */
  const asked = new Map<string, { content: string; before?: string }>();

  function current({ kind, name }: Args, { project }: Scope): string {
    if (!name) throw new Refusal('invalid', 'Give content to propose a file, or a name to read one.');
    const editor = kind === 'mcp' ? undefined : editorOf(kind, project);
    const file = editor?.named(name)?.file;
    const text = editor ? file && editor.read(file).text : servers.read(name);
    if (!text) throw new Refusal('not_found', `There is no ${kind} named "${clip(name, 100)}".`);
    return text;
  }

  function draftOf(kind: Args['kind'], content: string, { project }: Scope) {
    return kind === 'mcp' ? servers.draft(content) : editorOf(kind, project).draft(content);
  }

  const tool: Tool<Args> = {
    name: 'propose',
    description:
      'Save a whole file (content) once the user approves, or read one (name). First activate the skill on building agents, creating skills, authoring workflows or configuring MCP.',
    parameters: Args,
    access: 'write',
    prepare(args, scope) {
      const { kind, content } = args;
      if (!content) return { run: async () => current(args, scope) };
      const { file, before, after, save } = draftOf(kind, content, scope);
      const diff = (): string => {
        asked.set(scope.conversation, { content, before });
        return unifiedDiff(file.replace(/^\//, ''), before, after, 3);
      };
      async function run(): Promise<string> {
        const shown = asked.get(scope.conversation);
        asked.delete(scope.conversation);
        if (shown && shown.content === content && shown.before !== before) throw changedMeanwhile(file);
        const checked = (await save())?.checked;
        if (!checked?.ok) return `Saved in ${file}. Agents whose roles grant its tools now have them.`;
        return [`Saved the ${kind} ${checked.name} as ${file}.`, ...checked.notices].join('\n');
      }
      return { action: { kind: 'write', target: file, caution: CAUTIONS[kind], configures: true, diff }, run };
    },
  };
  return { tool, forget: (conversation: string) => void asked.delete(conversation) };
}
