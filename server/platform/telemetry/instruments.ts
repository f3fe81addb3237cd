// Names and units are those of OpenTelemetry's GenAI conventions, except where they start with `muster`.
import type { Attributes, Counter, Histogram, Meter, Tracer } from '@opentelemetry/api';
import type { Provider } from '../../../shared/api/models.ts';

/** What telemetry reads besides events. */
export interface Sources {
  /** Where a model of the library is called. */
  endpointOf(model: string): { provider?: Provider; model: string; baseUrl: string } | undefined;
  sockets(): number;
}

export type OperationName = 'chat' | 'invoke_agent' | 'execute_tool';

export interface Instruments {
  tracer: Tracer;
  durations: Record<OperationName, Histogram>;
  tokens: Histogram;
  cost: Counter;
  describeModel(name: string): Attributes;
}

/** Where the conventions' name for a provider differs from Muster's. */
const PROVIDER_NAMES: Partial<Record<Provider, string>> = {
  azure: 'azure.ai.openai',
  gemini: 'gcp.gemini',
  mistral: 'mistral_ai',
};

const buckets = (first: number, factor: number) => ({
  explicitBucketBoundaries: Array.from({ length: 14 }, (_, index) => first * factor ** index),
});

export function createInstruments(tracer: Tracer, meter: Meter, sources: Sources & { working(): number }): Instruments {
  const duration = (name: string, least: number): Histogram =>
    meter.createHistogram(name, { unit: 's', advice: buckets(least, 2) });
  const gauge = (name: string, unit: string, read: () => number): void =>
    meter.createObservableUpDownCounter(name, { unit }).addCallback((result) => result.observe(read()));
  gauge('muster.conversations.active', '{conversation}', sources.working);
  gauge('muster.sockets.open', '{socket}', sources.sockets);
  return {
    tracer,
    durations: {
      chat: duration('gen_ai.client.operation.duration', 0.01),
      execute_tool: duration('gen_ai.execute_tool.duration', 0.01),
      invoke_agent: duration('gen_ai.invoke_agent.duration', 0.5),
    },
    tokens: meter.createHistogram('gen_ai.client.token.usage', { unit: '{token}', advice: buckets(1, 4) }),
    cost: meter.createCounter('muster.cost', { unit: '{USD}' }),
    describeModel(name) {
      const { provider = 'openai', model = name, baseUrl } = sources.endpointOf(name) ?? {};
      const url = baseUrl ? URL.parse(baseUrl) : null;
      return {
        'gen_ai.provider.name': PROVIDER_NAMES[provider] ?? provider,
        'gen_ai.request.model': model,
        ...(url && {
          'server.address': url.hostname,
          'server.port': Number(url.port) || (url.protocol === 'https:' ? 443 : 80),
        }),
      };
    },
  };
}
