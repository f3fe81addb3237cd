// What other agent tools call Muster's work tools.
import { WORK_TOOLS, type WorkToolName } from '../../../../shared/protocol/names.ts';
import { fold } from '../../loader/fields.ts';

const ALIASES: Record<WorkToolName, string> = {
  read_file: 'read view read_many_files',
  write_file: 'write create create_file',
  edit_file: 'edit editFiles MultiEdit replace apply_patch',
  list_files: 'glob ls list list_dir list_directory fileSearch search codebase',
  search_files: 'grep grep_search search_file_content textSearch search codebase',
  run_command: 'bash shell PowerShell terminal execute runCommands runInTerminal run_shell_command',
  web_fetch: 'fetch web',
  web_search: 'google_web_search web',
  browser: '',
};

/** Accepted in a list, though they grant nothing: an agent has the team's tools by its place in the team. */
const NO_WORK_TOOL = 'none assign ask answer tell stop_member team_status';

/** Copilot writes `SET/TOOL`. Any other prefix is an MCP server, whose `read` is not ours. */
const COPILOT_SET = /^(read|edit|search|execute|web|vscode)\/(?=.)/;

const TOOLS = new Map<string, readonly WorkToolName[]>([
  ...['*', 'all', 'alltools'].map((name) => [name, WORK_TOOLS] as const),
  ...NO_WORK_TOOL.split(' ').map((name) => [fold(name), []] as const),
]);
for (const tool of WORK_TOOLS) {
  for (const name of `${tool} ${ALIASES[tool]}`.trim().split(' ').map(fold)) {
    TOOLS.set(name, [...(TOOLS.get(name) ?? []), tool]);
  }
}

/** Undefined for a name that Muster does not know. */
export const toolsNamed = (name: string): readonly WorkToolName[] | undefined =>
  TOOLS.get(fold(name).replace(/\/\*$/, '').replace(COPILOT_SET, ''));

/** A denial covers more than a grant: `web*` is a prefix, and denying `edit_file` denies `write_file` too. */
export function toolsDenied(name: string): readonly WorkToolName[] | undefined {
  const prefix = name.endsWith('*') ? fold(name.slice(0, -1)) : undefined;
  const matches = prefix ? [...TOOLS].flatMap(([alias, tools]) => (alias.startsWith(prefix) ? tools : [])) : [];
  const tools = matches.length > 0 ? matches : toolsNamed(name);
  return tools?.includes('edit_file') ? [...tools, 'write_file'] : tools;
}

/** Permissions of opencode's own that look like an MCP server's tool. */
const NOT_MCP = ['external_directory', 'doom_loop'];

/**
 * The MCP tools that a name stands for, as a pattern over `mcp__SERVER__TOOL` or over `mcp_SERVER_TOOL`, which is
 * Gemini's spelling. opencode writes the second without its prefix.
 */
export function mcpPattern(name: string, opencode = false): string | undefined {
  if (toolsNamed(name) === TOOLS.get('*') || /^mcp_*\*?$/i.test(name)) return '*';
  if (toolsNamed(name) || COPILOT_SET.test(fold(name)) || !/^[\p{L}\p{N}*][^\s()]*$/u.test(name)) return undefined;
  if (/^mcp__/i.test(name)) return /^mcp__.+__|\*$/i.test(name) ? name : `${name}__*`;
  if (/^mcp_/i.test(name)) return name;
  if (name.includes('/')) return `mcp__${name.replace(/\/(?=[^/]*$)/, '__')}`;
  if (name.includes('__')) return `mcp__${name}`;
  return opencode && /[_*]/.test(name) && !NOT_MCP.includes(name) ? `mcp_${name}` : undefined;
}
