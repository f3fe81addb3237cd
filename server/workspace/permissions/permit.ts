// The mode says what may happen unasked. A role or a workspace's rules can narrow that, and only the user can widen it.
import type { PermissionMode } from '../../../shared/protocol/names.ts';
import type { ActionKind, Rule } from '../../../shared/protocol/rules.ts';
import type { Ruling } from '../../team/ports.ts';
import type { Action, Scope } from '../../team/tool.ts';
import { filesNamedIn } from './named-files.ts';
import { isAboutLine, matchesLine } from './patterns.ts';
import { type Subject, subjectsOf } from './subjects.ts';

/** One of a settings file. Whatever their order, one that denies outranks one that asks, and that one that allows. */
export interface WorkspaceRule extends Rule {
  /** As the file has it. */
  written: string;
}

type Terms = Pick<Scope, 'permissions' | 'project'> & { setup: Pick<Scope['setup'], 'rules' | 'permissionMode'> };

const ALLOW: Ruling = { effect: 'allow' };
const WRITE_PLAINLY = ' Write commands plainly: no variables, globs, redirections or inner shells.';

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
  const hint = kind === 'command' ? WRITE_PLAINLY : '';
  return { effect: 'deny', reason: `Your role forbids this. For ${kind}, it ${what}.${hint}` };
}

/** Those of a settings file's rules that may cover the action. */
export function rulesCovering<One extends Rule>(action: Action, project: string, rules: readonly One[]): One[] {
  const relevant = rules.filter(({ kind }) => kind === action.kind || kind === MILDER_KIND[action.kind]);
  const subjects = relevant.length > 0 ? subjectsOf(action, project) : [];
  return relevant.filter(({ kind, pattern }) =>
    kind === 'command' && isAboutLine(pattern)
      ? matchesLine(pattern, action.target) || subjects.some(({ is }) => is(pattern))
      : subjects.some(({ mayBe }) => mayBe(pattern)),
  );
}

/** The strictest of the workspace's rules that may cover the action, or a file that its command names. */
function restrictionOn(action: Action, project: string, rules: readonly WorkspaceRule[]): WorkspaceRule | undefined {
  const limits = rules.filter(({ effect }) => effect !== 'allow');
  const covering = (judged: Action) => rulesCovering(judged, project, limits);
  const isCommand = action.kind === 'command' || action.kind === 'escalate';
  const hasFileRules = limits.some(({ kind }) => kind === 'read' || kind === 'write');
  const files = isCommand && hasFileRules ? filesNamedIn(action.target, project) : [];
  // A rule for all files is about the file tools, and one with a relative path is about the workspace.
  const ofFiles = files.flatMap((file) =>
    covering(file).filter(
      ({ pattern }) => pattern !== '*' && (pattern.startsWith('/') || !file.target.startsWith('/')),
    ),
  );
  const found = [...covering(action), ...ofFiles];
  return found.find(({ effect }) => effect === 'deny') ?? found[0];
}

function judge(action: Action, scope: Terms, remembered: readonly Rule[], standing: readonly WorkspaceRule[]): Ruling {
  const { kind, caution } = action;
  const { permissions: mode, project } = scope;
  const { rules = [] } = scope.setup;
  if (mode === 'readonly' && changesThings(action))
    return { effect: 'deny', reason: 'This conversation is read-only.' };
  const restriction = restrictionOn(action, project, standing);
  if (restriction?.effect === 'deny') {
    const hint = restriction.kind === 'command' ? ` A line that only could run it is refused too.${WRITE_PLAINLY}` : '';
    return { effect: 'deny', reason: `The user's settings deny ${restriction.written}. Do not work around it.${hint}` };
  }
  const question = reasonToAsk(action, mode);
  const insistence = action.question ?? (restriction && `Your settings ask before ${restriction.written}.`);
  const hasRules = rules.some((rule) => rule.kind === kind || rule.kind === MILDER_KIND[kind]);
  if (!question && !hasRules && !insistence) return ALLOW;

  const judged = subjectsOf(action, project).map((subject) => ({ subject, by: decidingRules(rules, kind, subject) }));
  const denying = judged.flatMap(({ by }) => by).find(({ effect }) => effect === 'deny');
  if (denying) return denial(denying, rules);
  if (insistence) {
    // That it leaves the sandbox, or may hold credentials, must still be said.
    const reason = [insistence, (caution || kind === 'escalate') && question].filter(Boolean).join(' ');
    return { effect: 'ask', reason, remember: [], needsUser: true };
  }
  if (mode === 'unrestricted') return ALLOW;
  if (action.configures && question) return { effect: 'ask', reason: question, remember: [] };

  // A caution is about one target, so only a rule for exactly that target allows it.
  const isAllowedBy = (allowing: readonly Rule[], subject: Subject) =>
    allowing.some(
      (rule) =>
        rule.kind === kind &&
        rule.effect === 'allow' &&
        (caution ? rule.pattern === subject.pattern : subject.is(rule.pattern)),
    );
  const patterns = judged
    .filter(
      ({ subject, by }) => by.some(({ effect }) => effect === 'ask') || (question && !isAllowedBy(standing, subject)),
    )
    .filter(({ subject }) => !isAllowedBy(remembered, subject))
    .map(({ subject }) => subject.pattern);
  if (patterns.length === 0) return ALLOW;
  const offered = patterns.every((pattern) => pattern !== undefined) ? [...new Set(patterns)] : [];
  return {
    effect: 'ask',
    reason: question ?? "The agent's role asks before this.",
    remember: offered.map((pattern) => ({ kind, pattern, effect: 'allow' })),
  };
}

/** `remembered` is what the user has approved before, and `standing` the rules of the workspace. */
export function permit(
  action: Action,
  scope: Terms,
  remembered: readonly Rule[],
  standing: readonly WorkspaceRule[] = [],
): Ruling {
  if (action.kind === 'review')
    return { effect: 'ask', reason: action.question ?? action.caution ?? 'Only you can decide this.', remember: [] };
  const ruling = judge(action, scope, remembered, standing);
  return ruling.effect === 'ask' && scope.setup.permissionMode === 'dontAsk'
    ? { effect: 'deny', reason: `This needs approval, and your role never asks for it. ${ruling.reason}` }
    : ruling;
}
