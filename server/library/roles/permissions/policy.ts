// What a header allows one tool to do, and how two such policies are combined.
import { isDeepStrictEqual } from 'node:util';
import type { Rule } from '../../../../shared/protocol/rules.ts';

type Effect = Rule['effect'];

/** `base` holds wherever no exception matches. Among exceptions, the last match wins. */
export interface Policy {
  base: Effect;
  exceptions: Omit<Rule, 'kind'>[];
}

export const OPEN: Policy = { base: 'allow', exceptions: [] };
const CLOSED: Policy = { base: 'deny', exceptions: [] };

export const effectsOf = ({ base, exceptions }: Policy): Effect[] => [base, ...exceptions.map(({ effect }) => effect)];
export const isClosed = (policy: Policy): boolean => effectsOf(policy).every((effect) => effect === 'deny');

/**
 * Reads statements in their order. A scope that cannot be expressed is left out if it would grant more, and otherwise
 * closes the tool.
 */
export function toPolicy<Statement extends { effect: Effect }>(
  statements: Statement[],
  patternsOf: (statement: Statement, wide: boolean) => string[] | undefined,
): Policy {
  let policy = CLOSED;
  for (const statement of statements) {
    const { effect } = statement;
    const restrictsBase = effect === 'deny' || (effect === 'ask' && policy.base === 'allow');
    const patterns = patternsOf(statement, restrictsBase);
    if (!patterns) {
      if (effect === 'deny' || (effect === 'ask' && effectsOf(policy).includes('allow'))) policy = CLOSED;
    } else if (patterns.includes('*')) {
      policy = { base: effect, exceptions: [] };
    } else if (effect !== policy.base || policy.exceptions.length > 0) {
      policy = { ...policy, exceptions: [...policy.exceptions, ...patterns.map((pattern) => ({ pattern, effect }))] };
    }
  }
  return policy;
}

/** Applies `limit` to `policy`. That is possible only if all the limit's exceptions are denials, which can then go last. */
function narrow(policy: Policy, limit: Policy): Policy | undefined {
  if (isClosed(limit)) return CLOSED;
  if (limit.exceptions.some(({ effect }) => effect !== 'deny')) return undefined;
  const cap = (effect: Effect): Effect => (effect === 'allow' ? limit.base : effect);
  const capped = policy.exceptions.map(({ pattern, effect }) => ({ pattern, effect: cap(effect) }));
  return { base: cap(policy.base), exceptions: [...capped, ...limit.exceptions] };
}

/** Allows only what both allow. Undefined when one list of rules cannot say that. */
export const intersect = (a: Policy | undefined, b: Policy): Policy | undefined =>
  a && (isDeepStrictEqual(a, b) ? a : (narrow(a, b) ?? narrow(b, a)));
