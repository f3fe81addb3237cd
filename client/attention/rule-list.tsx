import type { ActionKind, Rule } from '../../shared/protocol/rules.ts';
import { Exact } from '../calls/exact.tsx';

export const VERBS: Record<ActionKind, string> = {
  read: 'Read',
  write: 'Change',
  command: 'Run',
  escalate: 'Run outside the sandbox',
  host: 'Reach',
  'private-host': 'Reach the private address',
  mcp: 'Use',
  role: 'Give work to',
  skill: 'Activate',
  review: 'Approve',
};

/** How a command's pattern ends when it covers more than the one line. */
const ANY_ARGUMENTS = / \*$/;

/** Exactly what a lasting approval covers. */
export function RuleList({ rules }: { rules: Pick<Rule, 'kind' | 'pattern'>[] }) {
  return (
    <ul className="min-w-0 space-y-1 text-xs leading-5 text-muted">
      {rules.map(({ kind, pattern }, place) => (
        <li key={place}>
          {VERBS[kind]}{' '}
          <code className="code inline-block max-w-full rounded bg-wash px-1 align-top text-ink">
            <Exact text={pattern.replace(ANY_ARGUMENTS, '')} />
          </code>
          {ANY_ARGUMENTS.test(pattern) && ' with any arguments'}
        </li>
      ))}
    </ul>
  );
}
