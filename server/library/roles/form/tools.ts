// Turns one tool on or off in a role's list or map of tools, and leaves the other names and their scopes.
import { FORM_TOOLS, type FormTool } from '../../../../shared/api/library/role-form.ts';
import { type Fields, splitNames } from '../../loader/fields.ts';
import { grantTools } from '../permissions/grants.ts';
import { fromList } from '../permissions/limits.ts';
import { toolsDenied } from '../permissions/tool-names.ts';

type Flags = Record<string, boolean>;

/** A list in Claude Code's names gets more of those. */
const CLAUDE_NAMES: Partial<Record<FormTool, string>> = {
  read_file: 'Read',
  write_file: 'Write',
  edit_file: 'Edit',
  list_files: 'Glob',
  search_files: 'Grep',
  run_command: 'Bash',
  web_fetch: 'WebFetch',
  web_search: 'WebSearch',
};

export function toolsOf(fields: Fields): FormTool[] {
  const { tools, mcp = [] } = grantTools(fields);
  return mcp.includes('*') ? [...tools, 'mcp__*'] : tools;
}

const namedBy = (name: string): FormTool[] => toolsOf({ tools: name });

function inList(list: string, tool: FormTool, on: boolean): string[] {
  const entries = splitNames(list);
  const isClaudes = entries.some((entry) => Object.values(CLAUDE_NAMES).includes(entry.replace(/\(.*/s, '')));
  const spell = (name: FormTool): string => (isClaudes && CLAUDE_NAMES[name]) || name;
  if (on) return [...entries, spell(tool)];
  // A name such as `search` or `*` stands for several tools, so the others take its place.
  const kept = entries.flatMap((entry) => {
    const statements = fromList(entry, 'allow');
    if (!statements.some(({ action }) => namedBy(action).includes(tool))) return entry;
    return statements.flatMap(({ action, resource }) => {
      const named = namedBy(action);
      const names = named.includes(tool) ? named.filter((other) => other !== tool).map(spell) : [action];
      return names.map((name) => (resource === '*' ? name : `${name}(${resource})`));
    });
  });
  return [...new Set(kept)];
}

/**
 * A map that only turns tools off grants the rest, and `edit: false` covers writing too. So one flag can change other
 * tools, and this gives the smallest of several changes that does not.
 */
function inMap(map: Flags, tool: FormTool, on: boolean): Flags | undefined {
  const granted = toolsOf({ tools: map });
  const wanted = FORM_TOOLS.filter((one) => (one === tool ? on : granted.includes(one)));
  const entries = Object.entries(map);
  const isFor = (name: string): boolean => namedBy(name).join() === tool;
  const others = entries.filter(([name]) => !isFor(name));
  const flipped = entries.map(([name, flag]) => [name, isFor(name) ? on : flag] as const);

  const contradicts = ([name, flag]: readonly [string, boolean]): boolean =>
    flag
      ? namedBy(name).some((one) => !wanted.includes(one))
      : wanted.some((one) => toolsDenied(name)?.some((denied) => denied === one));
  const agreeing = flipped.filter((entry) => !contradicts(entry));
  const listed = agreeing.flatMap(([name, flag]) => (flag ? namedBy(name.replace(/\(.*/s, '')) : []));
  const spelledOut = [...agreeing, ...wanted.filter((one) => !listed.includes(one)).map((one) => [one, true] as const)];

  return [flipped, others, [...others, [tool, on] as const], spelledOut, []]
    .map((candidate): Flags => Object.fromEntries(candidate))
    .find((tools) => toolsOf({ tools }).join() === wanted.join());
}

/** Without a list, a role has every tool. */
export const withTool = (tools: Fields['tools'] = '*', tool: FormTool, on: boolean): string[] | Flags | undefined =>
  typeof tools === 'string' ? inList(tools, tool, on) : inMap(tools, tool, on);
