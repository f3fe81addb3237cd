// Which tools a header grants, and within which scopes. A tool must pass every limit.
import { LRUCache } from 'lru-cache';
import type { RoleList } from '../../../../shared/api/conversations.ts';
import { WORK_TOOLS, type WorkToolName } from '../../../../shared/protocol/names.ts';
import type { Rule } from '../../../../shared/protocol/rules.ts';
import type { Fields } from '../../loader/fields.ts';
import { limitsOf, type Statement } from './limits.ts';
import { FAMILIES } from './patterns.ts';
import { effectsOf, intersect, isClosed, OPEN, type Policy, toPolicy } from './policy.ts';
import { mcpPattern, toolsDenied, toolsNamed } from './tool-names.ts';

export type Notice = RoleList['roles'][number]['notices'][number];

const toolsOf = ({ action, effect }: Statement) => (effect === 'deny' ? toolsDenied : toolsNamed)(action);
const mcpOf = ({ action, opencode }: Statement) => mcpPattern(action, opencode);
const isUnscoped = ({ resource }: Statement): boolean => /^\*+$/.test(resource);

const intersectAll = (policies: Policy[]): Policy | undefined => policies.reduce<Policy | undefined>(intersect, OPEN);

/** A base of `allow` needs no rule. */
const entriesOf = ({ base, exceptions }: Policy): Policy['exceptions'] =>
  base === 'allow' ? exceptions : [{ pattern: '*', effect: base }, ...exceptions];

function grantWorkTools(limits: Statement[][]) {
  const granted = new Set<string>();
  const withheld: string[] = [];
  const scopes: string[] = [];
  const rules: Rule[] = [];
  for (const { kinds, tools } of FAMILIES) {
    let shared = OPEN;
    for (const [tool, translate] of Object.entries(tools)) {
      const statements = limits.map((limit) => limit.filter((one) => toolsOf(one)?.includes(tool as WorkToolName)));
      const policyWith = (patternsOf: typeof translate) =>
        intersectAll(
          statements.map((limit) => toPolicy(limit, (one, wide) => (isUnscoped(one) ? ['*'] : patternsOf(one, wide)))),
        );
      const asWritten = policyWith(({ resource }) => [resource]);
      if (asWritten && isClosed(asWritten)) continue;
      const own = policyWith(translate);
      const next = own && intersect(shared, own);
      // A tool that no kind of rule judges can only be granted whole.
      const isEnforceable = next && (kinds.length > 0 || entriesOf(next).length === 0);
      if (isEnforceable && !isClosed(next)) {
        shared = next;
        granted.add(tool);
      } else withheld.push(tool);
    }
    const entries = entriesOf(shared);
    rules.push(...kinds.flatMap((kind) => entries.map((entry) => ({ kind, ...entry }))));
    const names = Object.keys(tools).filter((tool) => granted.has(tool));
    const scope = entries.map(({ effect, pattern }) => `${effect} ${pattern}`).join('; ');
    if (scope) scopes.push(`${names.join(' and ')} (${scope})`);
  }
  return { tools: WORK_TOOLS.filter((tool) => granted.has(tool)), withheld, scopes, rules };
}

function grantMcp(limits: Statement[][]): { mcp: string[]; rules: Rule[]; withheld: string[] } {
  const policies = limits.map((limit) =>
    toPolicy(limit.filter(mcpOf), (one) =>
      isUnscoped(one) || one.effect !== 'allow' ? [mcpOf(one) ?? ''] : undefined,
    ),
  );
  const policy = intersectAll(policies);
  if (!policy || isClosed(policy)) return { mcp: [], rules: [], withheld: policy ? [] : ['MCP tools'] };
  const exceptions = policy.exceptions.map(({ pattern, effect }) => (effect === 'deny' ? `!${pattern}` : pattern));
  return {
    mcp: policy.base === 'deny' ? exceptions : ['*', ...exceptions],
    // A rule sees a tool's name as models do, perhaps shortened, so one that named the tool could miss it.
    rules: effectsOf(policy).includes('ask') ? [{ kind: 'mcp', pattern: '*', effect: 'ask' }] : [],
    withheld: [],
  };
}

interface Grant {
  tools: WorkToolName[];
  rules: Rule[];
  mcp: string[];
  notices: readonly Notice[];
}

/** Cached, because the many roles of a library share a few lists of tools. */
const grants = new LRUCache<string, Grant>({ max: 1000 });

export function grantTools({ tools, allowedTools, disallowedTools, permissions, mcpServers }: Fields): Grant {
  const fields = { tools, allowedTools, disallowedTools, permissions, mcpServers };
  const key = JSON.stringify(fields);
  const grant = grants.get(key) ?? grantOf(fields);
  grants.set(key, grant);
  return grant;
}

function grantOf(fields: Fields): Grant {
  const limits = limitsOf(fields);
  const work = grantWorkTools(limits);
  const { mcp, rules, withheld } = grantMcp(limits);
  const notice = (code: string, names: string[], text: string): Notice[] =>
    names.length > 0 ? [{ code, message: `${text}: ${[...new Set(names)].join(', ')}` }] : [];
  const unknown = limits.flat().flatMap((one) => (toolsOf(one) || mcpOf(one) ? [] : [one.action]));
  return {
    tools: work.tools,
    rules: [...work.rules, ...rules],
    mcp,
    notices: [
      ...notice('scoped-tool', work.scopes, 'Limited by rules, of which the last match counts'),
      ...notice('scoped-tool-withheld', [...work.withheld, ...withheld], 'Withheld, since no rule can say its limit'),
      ...notice('unknown-tool', unknown, 'Muster has no such tool'),
    ],
  };
}
