// Logs, spans and metrics are one more projection of the journal, so the team's code knows nothing of them.
import type { Feature } from '../../app/feature.ts';
import { logEvent } from './event-log.ts';
import type { Sources } from './instruments.ts';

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
