import type { TeamEvent } from '../protocol/events.ts';
import { secondsUntil } from '../util/clock.ts';
import { headline } from '../util/text.ts';

/** An event as one line of progress, if it is worth one. */
export function logLine(event: TeamEvent): string | undefined {
  if (event.type === 'message.queued')
    return `${event.from} → ${event.to} (${event.kind}): ${headline(event.text, 100)}`;
  if (event.type === 'round.finished' && event.retryAt)
    return `${event.agent} will try again in ${secondsUntil(event.retryAt)} s: ${headline(event.error ?? '', 300)}`;
  if (event.type === 'round.finished' && event.warning) return `${event.agent}: ${headline(event.warning, 300)}`;
  if (event.type === 'hook.acted' && ['blocked', 'said', 'stopped', 'failed'].includes(event.effect))
    return `${event.agent}: ${event.event} hook ${event.effect}: ${headline(event.text, 300)}`;
  if (event.type === 'agent.state') return `${event.agent} is ${event.state}`;
  return event.type === 'tool.finished' ? `${event.agent}: ${headline(event.tool, 60)} ${event.outcome}` : undefined;
}
