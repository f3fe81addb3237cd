import type { Usage } from '../../shared/protocol/records.ts';
import type { Agent } from '../../shared/state/team-state.ts';
import { formatCost } from '../../shared/state/usage.ts';

export const formatCount = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }).format;

/** Tokens, with the cached ones apart, and what they cost. */
export function Spend({ usage, className = '' }: { usage: Usage; className?: string }) {
  const { input, cached, output, estimated } = usage;
  const fresh = `${estimated ? '~' : ''}${formatCount(input - cached + output)}`;
  const exact = `${(input - cached).toLocaleString()} in, ${cached.toLocaleString()} cached, ${output.toLocaleString()} out`;
  return (
    <span title={`${exact} · ${formatCost(usage)}`} className={`truncate tabular-nums ${className}`}>
      {fresh} {cached > 0 ? `+ ${formatCount(cached)} cached` : 'tokens'}
      {input + output > 0 && ` · ${formatCost(usage)}`}
    </span>
  );
}

/** How full the model's window is, as a ring. */
export function ContextUse({ context: { tokens, window } }: { context: NonNullable<Agent['context']> }) {
  const percent = Math.min(Math.round((100 * tokens) / window), 100);
  const words = `Context: ${formatCount(tokens)} of ${formatCount(window)} tokens`;
  return (
    <span title={words} className={`flex shrink-0 items-center gap-1 tabular-nums ${percent >= 80 ? 'text-warn' : ''}`}>
      <svg
        role="img"
        aria-label={words}
        viewBox="0 0 12 12"
        className="size-3 -rotate-90 fill-none stroke-current stroke-2"
      >
        <circle cx="6" cy="6" r="5" opacity="0.25" />
        <circle cx="6" cy="6" r="5" pathLength="100" strokeDasharray={`${percent} 100`} />
      </svg>
      {percent}%
    </span>
  );
}
