// Muster's calls as Claude Code's hooks know them, and back.
import { relative, resolve } from 'node:path';
import { isObject } from '../../../shared/util/is-object.ts';
import type { Action, Scope } from '../../team/tool.ts';
import { expandHome, isInside, movePath } from '../../workspace/files/paths.ts';

type Fields = Record<string, unknown>;
type Place = Pick<Scope, 'project' | 'workspace'>;

/** Each tool's name there, and the arguments that have another name there. */
const TOOLS = new Map<string, [name: string, renamed?: Record<string, string>]>([
  ['run_command', ['Bash', { background: 'run_in_background' }]],
  ['read_file', ['Read', { path: 'file_path' }]],
  ['write_file', ['Write', { path: 'file_path' }]],
  ['edit_file', ['Edit', { path: 'file_path', old_text: 'old_string', new_text: 'new_string', all: 'replace_all' }]],
  ['list_files', ['Glob']],
  ['search_files', ['Grep']],
  ['web_fetch', ['WebFetch']],
  ['web_search', ['WebSearch']],
  ['activate_skill', ['Skill', { name: 'skill' }]],
  ['assign', ['Agent', { to: 'subagent_type', task: 'prompt' }]],
]);

export const CLAUDE_ONLY_TOOLS =
  'TodoWrite MultiEdit NotebookEdit AskUserQuestion EnterPlanMode ExitPlanMode PowerShell'.split(' ');

/** What a matcher may call a tool, Claude Code's present name first. */
export const namesOf = (tool: string): string[] => [
  TOOLS.get(tool)?.[0] ?? tool,
  tool,
  ...(tool === 'assign' ? ['Task'] : []),
];

const rename = (fields: Fields, names: Map<string, string>): Fields =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [names.get(name) ?? name, value]));

const renamedIn = (tool: string): [ours: string, theirs: string][] => Object.entries(TOOLS.get(tool)?.[1] ?? {});

function absolute(path: string, { project, workspace }: Place): string {
  const named = resolve(workspace, expandHome(path));
  return isInside(project, named) && !isInside(workspace, named) ? movePath(named, project, workspace) : named;
}

/** Scripts expect absolute paths, and a timeout in milliseconds. */
export function toolInputOf(tool: string, args: unknown, place: Place): Fields {
  const fields = isObject(args) ? { ...args } : {};
  if (TOOLS.has(tool) && typeof fields.path === 'string') fields.path = absolute(fields.path, place);
  if (tool === 'run_command' && typeof fields.timeout === 'number') fields.timeout *= 1000;
  return rename(fields, new Map(renamedIn(tool)));
}

export function argumentsOf(tool: string, input: Fields): Fields {
  const fields = rename(input, new Map(renamedIn(tool).map(([ours, theirs]) => [theirs, ours])));
  if (tool === 'run_command' && typeof fields.timeout === 'number') fields.timeout /= 1000;
  return fields;
}

export function toolResponseOf(tool: string, { file_path: filePath }: Fields, text: string): unknown {
  if (tool === 'run_command') return { stdout: text, stderr: '', interrupted: false, isImage: false };
  if (tool === 'read_file') return { type: 'text', file: { filePath, content: text } };
  if (tool === 'write_file' || tool === 'edit_file') return { filePath, success: true };
  return TOOLS.has(tool) ? { result: text } : [{ type: 'text', text }];
}

/** The text of a response that a hook has put in the place of the tool's own. */
export function textOfResponse(response: unknown): string {
  if (typeof response === 'string') return response;
  if (Array.isArray(response)) return response.map(textOfResponse).join('\n');
  if (!isObject(response)) return JSON.stringify(response);
  const parts = ['stdout', 'stderr', 'file', 'content', 'result', 'text'].flatMap((name) => response[name] ?? []);
  return parts.length > 0 ? textOfResponse(parts).trimEnd() : JSON.stringify(response);
}

/** A call as permission rules would see it. Hooks come before its tool has said what it will do. */
export function actionsOf(tool: string, args: unknown, place: Place): Action[] {
  const { command, path, url, to, name } = isObject(args) ? args : {};
  const whole: Action = { kind: 'mcp', target: tool };
  if (tool === 'run_command') return [whole, { kind: 'command', target: String(command) }];
  if (tool === 'assign') return [whole, { kind: 'role', target: String(to).trim() }];
  if (tool === 'activate_skill') return [whole, { kind: 'skill', target: String(name) }];
  if (!TOOLS.has(tool)) return [whole];
  if (typeof url === 'string') return [whole, { kind: 'host', target: URL.canParse(url) ? new URL(url).host : url }];
  if (typeof path !== 'string') return [whole];
  const file = absolute(path, place);
  const target = isInside(place.workspace, file) ? relative(place.workspace, file) : file;
  return [whole, { kind: tool === 'write_file' || tool === 'edit_file' ? 'write' : 'read', target }];
}
