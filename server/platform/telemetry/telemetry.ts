// Logs, spans and metrics are one more projection of the journal, so the team's code knows nothing of them.

import type { TeamEvent } from '../../../shared/protocol/events.ts';
import type { Feature } from '../../app/feature.ts';
import { log } from '../log.ts';
import type { Sources } from './instruments.ts';

/** The events that an operator would want to hear of. Nothing that people, models or tools wrote is logged. */
function logEvent(conversation: string, event: TeamEvent): void {
  switch (event.type) {
    case 'conversation.recovered':
      log.info('A conversation was recovered.', { conversation });
      break;
    case 'conversation.state':
      log[event.state === 'paused' ? 'info' : 'debug'](`A conversation is ${event.state}.`, { conversation });
      break;
    case 'round.finished':
      if (event.error) log.info('A model call failed.', { conversation, agent: event.agent, error: event.error });
      break;
    case 'tool.finished':
      log.debug('A tool call ended.', { conversation, agent: event.agent, call: event.call, outcome: event.outcome });
  }
}

/** OpenTelemetry is loaded only if `process.env`, which its SDK reads, names a collector. `env` can turn it off. */
export async function startTelemetry(env: NodeJS.ProcessEnv, sources: Sources): Promise<Feature> {
  const isSent = (signal: 'TRACES' | 'METRICS'): boolean =>
    Boolean(process.env[`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`] || process.env.OTEL_EXPORTER_OTLP_ENDPOINT) &&
    env[`OTEL_${signal}_EXPORTER`] !== 'none' &&
    env.OTEL_SDK_DISABLED?.toLowerCase() !== 'true';
  const sent = { traces: isSent('TRACES'), metrics: isSent('METRICS') };
  const exporting = sent.traces || sent.metrics ? (await import('./export.ts')).startExport(sent, sources) : undefined;
  return {
    ...exporting,
    observe(conversation, entries, state) {
      for (const { event } of entries) logEvent(conversation, event);
      exporting?.observe?.(conversation, entries, state);
    },
  };
}
