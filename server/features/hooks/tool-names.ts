// Muster's calls as Claude Code's hooks know them, and back.
import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';
import { isObject } from '../../../shared/util/is-object.ts';
import type { Scope } from '../../team/tool.ts';
import { isInside, movePath } from '../../workspace/files/paths.ts';
import { subjectsOf } from '../../workspace/permissions/subjects.ts';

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
]);

export const CLAUDE_ONLY_TOOLS =
  'Agent Task TodoWrite MultiEdit NotebookEdit AskUserQuestion EnterPlanMode ExitPlanMode PowerShell'.split(' ');

export const claudeNameOf = (tool: string): string => TOOLS.get(tool)?.[0] ?? tool;

const rename = (fields: Fields, names: Map<string, string>): Fields =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [names.get(name) ?? name, value]));

const renamedIn = (tool: string): [ours: string, theirs: string][] => Object.entries(TOOLS.get(tool)?.[1] ?? {});

function absolute(path: string, { project, workspace }: Place): string {
  const named = resolve(workspace, path.replace(/^~(?=\/|$)/, homedir()));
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

/** Whether a call may match a rule such as `Bash(git *)`. In doubt it does, so that a guard gets to look. */
export function mayMatch(rule: string, name: string, input: Fields, { workspace }: Place): boolean {
  const [, tool = rule, pattern = '*'] = /^([^(]+)\((.*)\)$/s.exec(rule.trim()) ?? [];
  const isTool = tool === name || name.startsWith(`${tool.replace(/__\*$/, '')}__`);
  if (!isTool && !(tool === 'Edit' && name === 'Write')) return false;
  if (pattern === '*') return true;
  const { command, file_path: file } = input;
  if (name === 'Bash' && typeof command === 'string')
    return subjectsOf({ kind: 'command', target: command }).some(({ mayBe }) => mayBe(pattern.replace(/:\*$/, ' *')));
  if (typeof file !== 'string') return true;
  const isAbsolute = /^(\/\/|~\/)/.test(pattern);
  const glob = isAbsolute
    ? pattern.replace(/^(~|\/)/, (start) => (start === '~' ? homedir() : ''))
    : pattern.replace(/^\//, './');
  return subjectsOf({ kind: 'read', target: isAbsolute ? file : relative(workspace, file) }).some(({ mayBe }) =>
    mayBe(glob),
  );
}
