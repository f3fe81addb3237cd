// The mode says what may happen unasked. A role can only narrow that, and only the user can widen it.
import type { PermissionMode } from '../../../shared/protocol/names.ts';
import type { ActionKind, Rule } from '../../../shared/protocol/rules.ts';
import type { Permit, Ruling } from '../../team/ports.ts';
import type { Action } from '../../team/tool.ts';
import { type Subject, subjectsOf } from './subjects.ts';

const ALLOW: Ruling = { effect: 'allow' };

/** A role's rules for commands also apply outside the sandbox, and its rules for hosts also apply to private ones. */
const MILDER_KIND: Partial<Record<ActionKind, ActionKind>> = { escalate: 'command', 'private-host': 'host' };

const REASONS_TO_ASK: Partial<Record<ActionKind, string>> = {
  write: 'This conversation asks before each write.',
  command: 'This conversation asks before each command.',
  escalate: 'It would run outside the sandbox, with all your rights.',
  host: 'This host is not on the list of allowed hosts.',
  'private-host': 'This address is on your computer or your private network.',
  mcp: 'This tool is not marked read-only.',
};

const changesThings = ({ kind, harmless }: Action): boolean =>
  kind === 'write' || kind === 'escalate' || (kind === 'mcp' && !harmless);

/** Why the mode asks a person about this action, if it does. */
function reasonToAsk({ kind, caution, harmless, vouched }: Action, mode: PermissionMode): string | undefined {
  if (mode === 'unrestricted') return undefined;
  if (caution) return caution;
  // A hook runs in the sandbox, so it cannot let anything out of it.
  if (vouched && !MILDER_KIND[kind]) return undefined;
  if (kind === 'write' || kind === 'command') return mode === 'ask' && !harmless ? REASONS_TO_ASK[kind] : undefined;
  return kind === 'mcp' && harmless ? undefined : REASONS_TO_ASK[kind];
}

/** The last rule of each kind that matches. */
function decidingRules(rules: readonly Rule[], kind: ActionKind, subject: Subject): Rule[] {
  const matches = ({ effect, pattern }: Rule) => (effect === 'allow' ? subject.is(pattern) : subject.mayBe(pattern));
  return [kind, MILDER_KIND[kind]].flatMap(
    (each) => rules.findLast((rule) => rule.kind === each && matches(rule)) ?? [],
  );
}

function denial({ kind, pattern }: Rule, rules: readonly Rule[]): Ruling {
  const allowed = rules.filter((rule) => rule.kind === kind && rule.effect !== 'deny').map((rule) => rule.pattern);
  const what = /^\*+$/.test(pattern) ? `allows only: ${allowed.join(', ') || 'none'}` : `denies: ${pattern}`;
  const hint = kind === 'command' ? ' Write commands plainly: no variables, globs, redirections or inner shells.' : '';
  return { effect: 'deny', reason: `Your role forbids this. For ${kind}, it ${what}.${hint}` };
}

export const permit: Permit = (action, { permissions: mode, setup: { rules = [] } }, remembered) => {
  const { kind, caution } = action;
  if (kind === 'review') return { effect: 'ask', reason: caution ?? 'Only you can decide this.', remember: [] };
  if (mode === 'readonly' && changesThings(action))
    return { effect: 'deny', reason: 'This conversation is read-only.' };
  const question = action.question ?? reasonToAsk(action, mode);
  if (!question && !rules.some((rule) => rule.kind === kind || rule.kind === MILDER_KIND[kind])) return ALLOW;

  const judged = subjectsOf(action).map((subject) => ({ subject, by: decidingRules(rules, kind, subject) }));
  const denying = judged.flatMap(({ by }) => by).find(({ effect }) => effect === 'deny');
  if (denying) return denial(denying, rules);
  if (action.question) return { effect: 'ask', reason: action.question, remember: [] };
  if (mode === 'unrestricted') return ALLOW;
  if (action.configures && question) return { effect: 'ask', reason: question, remember: [] };

  // A caution is about one target, so only a rule for exactly that target allows it.
  const isRemembered = (subject: Subject) =>
    remembered.some(
      (rule) =>
        rule.kind === kind &&
        rule.effect === 'allow' &&
        (caution ? rule.pattern === subject.pattern : subject.is(rule.pattern)),
    );
  const patterns = judged
    .filter(({ subject, by }) => (question || by.some(({ effect }) => effect === 'ask')) && !isRemembered(subject))
    .map(({ subject }) => subject.pattern);
  if (patterns.length === 0) return ALLOW;
  const offered = patterns.every((pattern) => pattern !== undefined) ? [...new Set(patterns)] : [];
  return {
    effect: 'ask',
    reason: question ?? "The agent's role asks before this.",
    remember: offered.map((pattern) => ({ kind, pattern, effect: 'allow' })),
  };
};
