// A call that an agent carries out itself, as its updates describe it. It is shown as the like call of Muster's own tools.
import { isAbsolute, relative } from 'node:path';
import { z } from 'zod';
import { isObject } from '../../../shared/util/is-object.ts';
import { isInside } from '../../workspace/files/paths.ts';
import { unifiedDiff } from '../../workspace/files/unified-diff.ts';
import { SERVER_NAME } from './team-server.ts';

/** A field of the wrong shape counts as left out. */
const lenient = <Shape extends z.ZodType>(shape: Shape) => shape.optional().catch(undefined);

const Content = z.object({
  type: z.string(),
  content: lenient(z.object({ text: z.string() })),
  path: lenient(z.string()),
  oldText: lenient(z.string()),
  newText: lenient(z.string()),
});

/** The first news of a call, or a later one. Each field that it has replaces the earlier value. */
export const CallUpdate = z.object({
  toolCallId: z.string(),
  kind: lenient(z.string()),
  status: lenient(z.string()),
  title: lenient(z.string()),
  name: lenient(z.string()),
  content: lenient(z.array(Content)),
  locations: lenient(z.array(z.object({ path: z.string() }))),
  rawInput: lenient(z.record(z.string(), z.unknown())),
  rawOutput: z.unknown().optional(),
  _meta: lenient(z.looseObject({ terminal_output_delta: lenient(z.object({ data: z.string() })) })),
});
export type CallUpdate = z.infer<typeof CallUpdate>;

export interface Change {
  path: string;
  oldText?: string;
  newText: string;
}

export const changesIn = ({ content = [] }: CallUpdate): Change[] =>
  content.flatMap(({ type, path, oldText, newText = '' }) =>
    type === 'diff' && path ? [{ path, oldText, newText }] : [],
  );

export const pathsOf = (call: CallUpdate): string[] => [
  ...new Set([...changesIn(call), ...(call.locations ?? [])].map(({ path }) => path)),
];

export function commandOf({ rawInput, title = '' }: CallUpdate): string {
  const command = rawInput?.command ?? rawInput?.cmd;
  return typeof command === 'string' ? command : title;
}

/** Agents also announce their calls to Muster's MCP server, each with its own way to join the two names. */
export function isTeamCall({ toolCallId, name, title, rawInput }: CallUpdate, tools: readonly string[]): boolean {
  const joined = new RegExp(`^(?:mcp[_.]+)?${SERVER_NAME}(?:_+|[./]|: )(.+)`);
  const named = [name, title, toolCallId].flatMap((text) => joined.exec(text ?? '')?.[1] ?? []);
  const isNamed = (tool: string) => named.some((each) => each === tool || each.startsWith(`${tool}__`));
  return rawInput?.server === SERVER_NAME || tools.some(isNamed);
}

/** Leaves out all but a few of the lines that both texts begin or end with, since some agents send the whole file. */
function differingParts(before: string, after: string): [string, string] {
  const [old, now] = [before.split('\n'), after.split('\n')];
  const shortest = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < shortest && old[start] === now[start]) start++;
  while (start + end < shortest && old.at(-1 - end) === now.at(-1 - end)) end++;
  const cut = (lines: string[]) => lines.slice(Math.max(start - 3, 0), lines.length - Math.max(end - 3, 0)).join('\n');
  return [cut(old), cut(now)];
}

const shown = (path: string, workspace: string): string =>
  isAbsolute(path) && isInside(workspace, path) ? relative(workspace, path) || '.' : path;

export const diffOf = ({ path, oldText, newText }: Change, workspace: string): string =>
  unifiedDiff(shown(path, workspace), oldText, newText, 3);

/** The tool and arguments that the journal records. */
export function describe(call: CallUpdate, workspace: string): { tool: string; args: object } {
  const { kind, title, name, rawInput = {} } = call;
  const [change] = changesIn(call);
  const [path] = pathsOf(call).map((each) => shown(each, workspace));
  if (change && !change.oldText) return { tool: 'write_file', args: { path, content: change.newText } };
  if (change?.oldText) {
    const [old_text, new_text] = differingParts(change.oldText, change.newText);
    return { tool: 'edit_file', args: { path, old_text, new_text } };
  }
  if (kind === 'execute') return { tool: 'run_command', args: { command: commandOf(call) } };
  if (kind === 'read')
    return { tool: 'read_file', args: { path: path ?? title, offset: rawInput.offset, limit: rawInput.limit } };
  // opencode begins a change before it sends the diff.
  const { oldString: old_text, newString: new_text, content } = rawInput;
  if (kind === 'edit' && content !== undefined) return { tool: 'write_file', args: { path: path ?? title, content } };
  if (kind === 'edit' && old_text) return { tool: 'edit_file', args: { path: path ?? title, old_text, new_text } };
  if (kind === 'edit') return { tool: 'edit_file', args: { path: path ?? title } };
  if (kind === 'search') return { tool: 'search_files', args: { pattern: title, ...rawInput } };
  if (kind === 'fetch') return { tool: 'web_fetch', args: { url: title, ...rawInput } };
  // With a prefix, since a tool of the agent's must not pass for one of the team's, such as `verdict`.
  const tool = `agent_${(name ?? kind ?? 'other').replace(/\W+/g, '_').slice(0, 50)}`;
  return { tool, args: { name: title, ...rawInput } };
}

/** What the call has given so far, apart from changes. */
export function outputOf({ rawOutput, content = [] }: CallUpdate): string {
  if (typeof rawOutput === 'string') return rawOutput;
  const text = content.flatMap((each) => each.content?.text ?? []).join('\n');
  return text || (isObject(rawOutput) && typeof rawOutput.output === 'string' ? rawOutput.output : '');
}
