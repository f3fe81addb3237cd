// The OpenTelemetry SDK, set up by its standard variables.
import { type DiagLogger, DiagLogLevel, diag } from '@opentelemetry/api';
import { OTLPMetricExporter as JsonMetrics } from '@opentelemetry/exporter-metrics-otlp-http';
import { OTLPMetricExporter as ProtobufMetrics } from '@opentelemetry/exporter-metrics-otlp-proto';
import { OTLPTraceExporter as JsonTraces } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufTraces } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
  serviceInstanceIdDetector,
} from '@opentelemetry/resources';
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { z } from 'zod';
import { version } from '../../../package.json';
import { parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import type { Feature } from '../../app/feature.ts';
import { log } from '../log.ts';
import { createInstruments, type Sources } from './instruments.ts';
import { Operations } from './operations.ts';

const EXPORTERS = {
  'http/protobuf': { Traces: ProtobufTraces, Metrics: ProtobufMetrics },
  'http/json': { Traces: JsonTraces, Metrics: JsonMetrics },
};

const Variables = z.object({
  OTEL_EXPORTER_OTLP_PROTOCOL: z.enum(['http/protobuf', 'http/json']).default('http/protobuf'),
  OTEL_METRIC_EXPORT_INTERVAL: z.coerce.number().positive().default(60_000),
});

export function startExport(sent: { traces: boolean; metrics: boolean }, sources: Sources): Feature {
  // By the standard, an empty variable is an unset one.
  const variables = parseOrRefuse(Variables, Object.fromEntries(Object.entries(process.env).filter(([, set]) => set)));
  const { Traces, Metrics } = EXPORTERS[variables.OTEL_EXPORTER_OTLP_PROTOCOL];
  const exportIntervalMillis = variables.OTEL_METRIC_EXPORT_INTERVAL;
  const report = (error: string): void => log.warn('Telemetry could not be sent.', { error });
  diag.setLogger({ error: report } as DiagLogger, { logLevel: DiagLogLevel.ERROR, suppressOverrideMessage: true });

  const resource = defaultResource()
    .merge(resourceFromAttributes({ 'service.name': 'muster', 'service.version': version }))
    .merge(detectResources({ detectors: [serviceInstanceIdDetector, envDetector] }));
  const traces = new TracerProvider({
    resource,
    spanProcessors: sent.traces ? [new BatchSpanProcessor({ exporter: new Traces() })] : [],
  });
  const metrics = new MeterProvider({
    resource,
    readers: sent.metrics ? [new PeriodicExportingMetricReader({ exporter: new Metrics(), exportIntervalMillis })] : [],
  });

  const byConversation = new Map<string, Operations>();
  const instruments = createInstruments(traces.getTracer('muster', version), metrics.getMeter('muster', version), {
    ...sources,
    working: () => [...byConversation.values()].filter((operations) => operations.isAtWork).length,
  });
  function release(conversation: string): void {
    byConversation.get(conversation)?.endAll(Date.now());
    byConversation.delete(conversation);
  }
  return {
    observe(conversation, entries, state) {
      const operations = byConversation.get(conversation) ?? new Operations(conversation, instruments);
      byConversation.set(conversation, operations);
      for (const entry of entries) operations.apply(entry, state);
    },
    release,
    async close() {
      for (const conversation of byConversation.keys()) release(conversation);
      await Promise.allSettled([traces.shutdown(), metrics.shutdown()]);
    },
  };
}
