// Reads the value of a `hooks` field. A hook that Muster cannot run is kept with the cause, and harms no other.
import { homedir } from 'node:os';
import { basename } from 'node:path';
import { z } from 'zod';
import { HOOK_EVENTS, type HookEvent, type HookInput } from '../../../shared/api/library/hooks.ts';
import { describeFaults, validate } from '../../../shared/protocol/field-faults.ts';
import type { Rule } from '../../../shared/protocol/rules.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Plugin } from '../../library/plugins/installed.ts';
import { type RuleOrigin, translateRule, Unsupported } from '../../library/set-up/claude-rules.ts';
import type { Scope } from '../../team/tool.ts';
import { realPath } from '../../workspace/files/paths.ts';
import { CLAUDE_ONLY_TOOLS, namesOf } from './tool-names.ts';

const DEFAULT_SECONDS = 600;
/** The user is waiting for the first word. */
const PROMPT_SECONDS = 30;

export const SCRIPT_NAME = /\.((ba|z)?sh|py|[cm]?[jt]s|rb|pl|jq)$/;

export const BEFORE_CALLS: HookEvent[] = ['PreToolUse', 'PermissionRequest'];
export const AFTER_CALLS: HookEvent[] = ['PostToolUse', 'PostToolUseFailure'];
const TOOL_EVENTS = [...BEFORE_CALLS, ...AFTER_CALLS];
const WITHOUT_MATCHER: HookEvent[] = ['UserPromptSubmit', 'Stop'];

const Group = z.object({ matcher: z.string().nullish(), hooks: z.array(z.unknown()) });
const Handler = z.object({
  command: z.string().trim().min(1),
  args: z.array(z.string()).optional(),
  if: z.string().optional(),
  timeout: z.number().positive().optional(),
  async: z.boolean().optional(),
  asyncRewake: z.boolean().optional(),
});

export interface Origin {
  file: string;
  scope?: RuleOrigin['scope'];
  plugin?: Plugin;
}

interface Common {
  event: HookEvent;
  /** For people: what it runs, and where it is configured. */
  label: string;
  /** Takes the names of what the event is about, Claude Code's first. */
  matches(names: readonly string[]): boolean;
  /** Its `if`. A call must match one of these as well. */
  condition?: Rule[];
  /** Nothing waits for it, so it decides nothing. */
  isAsync?: boolean;
}

export interface CommandHook extends Common, Origin {
  command: string;
  /** With these, `command` is a program and no shell reads it. */
  args?: string[];
  seconds: number;
}

export interface FunctionHook extends Common {
  call(input: HookInput, scope: Scope, signal: AbortSignal): Promise<unknown>;
}

export type Hook = CommandHook | FunctionHook;

/** One hook as a file has it. */
export type Written = { name: string; file: string } & (
  | { hook: CommandHook }
  | { hook?: undefined; state: 'unsupported' | 'broken'; cause: string }
);

function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, faults } = validate(schema, value);
  if (faults) throw new Error(describeFaults(faults));
  return data;
}

/** A matcher is a list of exact names, or else a regular expression. Throws if it is neither. */
export function matcherOf(event: HookEvent, matcher?: string | null): Common['matches'] {
  if (!matcher?.trim() || matcher === '*' || WITHOUT_MATCHER.includes(event)) return () => true;
  if (!/^[\w\s,|-]+$/.test(matcher)) {
    const pattern = new RegExp(matcher);
    return ([name = '']) => pattern.test(name);
  }
  const listed = matcher.split(/[|,]/).map((name) => name.trim());
  if (TOOL_EVENTS.includes(event) && listed.every((name) => CLAUDE_ONLY_TOOLS.includes(name)))
    throw new Unsupported(`Muster has no tool that hooks know as ${listed.join(' or ')}.`);
  if (AFTER_CALLS.includes(event) && listed.every((name) => namesOf('assign').includes(name)))
    throw new Unsupported('A task outlasts its call, so use SubagentStop.');
  return (names) => names.some((name) => listed.includes(name));
}

/** A command line may hold a token, and every viewer reads this. So it names only the script, or else the program. */
function labelOf(line: string, { file, plugin }: Origin): string {
  const words = line.split(/[\s"';&|]+/).filter((word) => /^[^=:]+$/.test(word));
  const script = words.findLast((word) => SCRIPT_NAME.test(word)) ?? /^[\w./~-]+(?=\s|$)/.exec(line)?.[0];
  return `${basename(script ?? 'a command')} (${plugin ? `plugin ${plugin.name}` : file})`;
}

/** None if Muster cannot tell which calls the rule means, so that a guard gets to look at all. */
function conditionOf(rule: string, { file, scope = 'project' }: Origin): Rule[] | undefined {
  try {
    return translateRule(rule, 'ask', { file, scope, home: realPath(homedir()) });
  } catch (error) {
    if (error instanceof Unsupported && !CLAUDE_ONLY_TOOLS.includes(rule.replace(/\(.*/s, ''))) return undefined;
    throw error;
  }
}

function hookOf(name: string, matcher: string | null | undefined, written: unknown, origin: Origin): CommandHook {
  const event = HOOK_EVENTS.find((each) => each === name);
  if (!event) throw new Unsupported(`Muster has no ${name} event.`);
  if (!isObject(written)) throw new Error('A hook must have the form {"type": "command", "command": "..."}.');
  const { type = 'command', shell = 'bash' } = written;
  if (type !== 'command') throw new Unsupported(`Muster runs hooks of the type command, and not ${type}.`);
  if (shell !== 'bash') throw new Unsupported(`Muster runs hooks with bash, and not ${shell}.`);
  const { command, args, timeout, ...handler } = parse(Handler, written);
  if (handler.if && !TOOL_EVENTS.includes(event)) throw new Error('Only a hook on a tool call can have "if".');
  return {
    ...origin,
    event,
    command,
    args,
    label: labelOf([command, ...(args ?? [])].join(' '), origin),
    matches: matcherOf(event, matcher),
    condition: handler.if ? conditionOf(handler.if, origin) : undefined,
    seconds: timeout ?? (event === 'UserPromptSubmit' ? PROMPT_SECONDS : DEFAULT_SECONDS),
    isAsync: handler.async || handler.asyncRewake,
  };
}

export function readHooks(value: unknown, origin: Origin): Written[] {
  const { file } = origin;
  function attempt(name: string, read: () => Written[]): Written[] {
    try {
      return read();
    } catch (error) {
      return [{ name, file, state: error instanceof Unsupported ? 'unsupported' : 'broken', cause: messageOf(error) }];
    }
  }
  function readGroup(event: string, group: unknown): Written[] {
    const { matcher, hooks } = parse(Group, group);
    const name = `${event} ${matcher ?? ''}`.trim();
    return hooks.flatMap((each) => attempt(name, () => [{ name, file, hook: hookOf(event, matcher, each, origin) }]));
  }
  return attempt('hooks', () => {
    if (!isObject(value)) throw new Error('It must have the form {"EVENT": [...]}.');
    return Object.entries(value).flatMap(([event, groups]) =>
      [groups ?? []].flat().flatMap((group) => attempt(event, () => readGroup(event, group))),
    );
  });
}
