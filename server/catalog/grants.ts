// Which work tools a header grants. Each field that speaks of tools is a limit, and a tool must pass all of them.
import type { RoleList } from '../../shared/api.ts';
import { WORK_TOOLS, type WorkToolName } from '../../shared/names.ts';
import { type Fields, splitNames } from './fields.ts';
import { toolsDenied, toolsNamed } from './tool-names.ts';

export type Notice = RoleList['roles'][number]['notices'][number];

/** Every dialect comes down to a list of these, in which the last match wins. */
type Rule = NonNullable<Fields['permissions']>[number];

const ALLOW_ALL: Rule = { action: '*', resource: '*', effect: 'allow' };

function toRule(entry: string, effect: Rule['effect']): Rule {
  const [, action = entry, resource = '*'] = /^([^(]*)\((.*)\)$/s.exec(entry) ?? [];
  return { action: action.trim(), resource, effect };
}

/** Spaces separate names too, but prose such as "all except Bash" must grant nothing. */
function listRules(list: string, effect: 'allow' | 'deny'): Rule[] {
  return splitNames(list).flatMap((entry) => {
    const words = (entry.match(/(?:\s?\([^()]*\)|\S)+/g) ?? []).map((word) => toRule(word, effect));
    const whole = toRule(entry, effect);
    if (effect === 'deny') return toolsDenied(whole.action) && whole.resource === '*' ? [whole] : words;
    return !toolsNamed(entry) && words.every((word) => toolsNamed(word.action)) ? words : [whole];
  });
}

/** A map that turns tools on lists them. One that only turns tools off leaves the rest. */
function mapRules(map: Record<string, boolean>): Rule[] {
  const names = Object.keys(map);
  const on = names.filter((name) => map[name]).map((name) => toRule(name, 'allow'));
  const off = names.filter((name) => !map[name]).map((name) => toRule(name, 'deny'));
  if (on.length === 0 && off.length > 0) return [ALLOW_ALL, ...off];
  return [...on, ...off.filter((rule) => rule.action !== '*')];
}

function limitsOf({ tools, allowedTools, disallowedTools, permissions }: Fields): Rule[][] {
  const lists = [tools, allowedTools].filter((list) => list !== undefined);
  // In a permission, `edit` stands for every way of changing a file.
  const withWrite = (rule: Rule) => (/^edit$/i.test(rule.action) ? [rule, { ...rule, action: 'write' }] : [rule]);
  return [
    ...lists.map((list) => (typeof list === 'string' ? listRules(list, 'allow') : mapRules(list))),
    [ALLOW_ALL, ...listRules(disallowedTools ?? '', 'deny')],
    [ALLOW_ALL, ...(permissions ?? []).flatMap(withWrite)],
  ];
}

const toolsOf = (rule: Rule) => (rule.effect === 'deny' ? toolsDenied : toolsNamed)(rule.action);

/** `partly`: allowed for some commands or paths only. */
function verdict(rules: Rule[], tool: WorkToolName): Rule['effect'] | 'partly' {
  let result: Rule['effect'] | 'partly' = 'deny';
  for (const rule of rules.filter((rule) => toolsOf(rule)?.includes(tool))) {
    if (/^\*+$/.test(rule.resource)) result = rule.effect;
    else if ((rule.effect === 'deny') !== (result === 'deny')) result = 'partly';
    else if (rule.effect === 'ask' && result === 'allow') result = 'ask';
  }
  return result;
}

export function grantTools(fields: Fields): { tools: WorkToolName[]; notices: Notice[] } {
  const limits = limitsOf(fields);
  const judged = (...wanted: string[]) =>
    WORK_TOOLS.filter((tool) => {
      const verdicts = limits.map((rules) => verdict(rules, tool));
      const strictest = (['deny', 'partly', 'ask'] as const).find((kind) => verdicts.includes(kind)) ?? 'allow';
      return wanted.includes(strictest);
    });
  const notice = (code: string, names: string[], text: string): Notice[] =>
    names.length > 0 ? [{ code, message: `${text}: ${[...new Set(names)].join(', ')}` }] : [];
  const unknown = limits.flat().flatMap((rule) => (toolsOf(rule) ? [] : [rule.action]));
  return {
    tools: judged('allow', 'ask'),
    notices: [
      ...notice('scoped-tool-withheld', judged('partly'), 'Withheld, since a tool cannot be limited to some uses'),
      ...notice('ask-follows-mode', judged('ask'), 'The permission mode, not the role, decides when to ask about'),
      ...notice('unknown-tool', unknown, 'Muster has no such tool'),
    ],
  };
}
