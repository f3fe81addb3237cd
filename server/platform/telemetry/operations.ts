import { type Attributes, ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { Entry, EventOf } from '../../../shared/protocol/events.ts';
import type { Usage } from '../../../shared/protocol/records.ts';
import { findAgent } from '../../../shared/state/team-queries.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import type { Instruments, OperationName } from './instruments.ts';

interface Operation {
  name: OperationName;
  span: Span;
  startedAt: number;
  /** The attributes with few distinct values, which metrics can carry too. */
  labels: Attributes;
}

/** One conversation's agent turns, model calls and tool calls in progress. Each becomes a span and a duration. */
export class Operations {
  private readonly open = new Map<string, Operation>();

  constructor(
    private readonly conversation: string,
    private readonly instruments: Instruments,
  ) {}

  get isAtWork(): boolean {
    return this.open.size > 0;
  }

  apply({ event, at }: Entry, state: TeamState): void {
    switch (event.type) {
      case 'round.started': {
        const labels = this.instruments.describeModel(event.model);
        const turn = this.turnOf(event.agent, state, at);
        this.start(`round ${event.round}`, 'chat', labels['gen_ai.request.model'], labels, at, turn);
        break;
      }
      case 'round.finished':
        this.countUsage(event);
        this.end(`round ${event.round}`, at, faultOf(event));
        break;
      case 'cache.refreshed': {
        const model = this.instruments.describeModel(findAgent(state, event.agent)?.context?.model ?? '');
        this.addToMetrics(event.usage, { 'gen_ai.operation.name': 'chat', ...model });
        break;
      }
      case 'review.finished':
        // A guardrail's judge has no rounds, and the event does not name its model.
        if (event.usage) this.addToMetrics(event.usage, { 'gen_ai.operation.name': 'chat' });
        break;
      case 'tool.started': {
        const turn = this.turnOf(event.agent, state, at);
        const labels = { 'gen_ai.tool.name': event.tool };
        const span = this.start(`call ${event.call}`, 'execute_tool', event.tool, labels, at, turn);
        span.setAttribute('gen_ai.tool.call.id', event.call);
        break;
      }
      case 'tool.finished':
        this.end(`call ${event.call}`, at, event.outcome === 'ok' ? undefined : event.outcome);
        break;
      case 'agent.state':
        if (event.state === 'failed') this.end(`agent ${event.agent}`, at, 'failed');
        else if (event.state === 'idle' || event.state === 'dismissed') this.end(`agent ${event.agent}`, at);
        break;
      case 'conversation.state':
        if (event.state === 'paused') this.endAll(at);
    }
  }

  /** A pause may last for days, and a conversation may go on at another server. */
  endAll(at: number): void {
    for (const key of this.open.keys()) this.end(key, at, 'interrupted');
  }

  /** An agent's span lasts from its first move until it is at rest, below that of the agent that started it. */
  private turnOf(name: string, state: TeamState, at: number): Span {
    const open = this.open.get(`agent ${name}`);
    if (open) return open.span;
    const { role, parent } = findAgent(state, name) ?? {};
    const above = this.open.get(`agent ${parent}`)?.span;
    const span = this.start(`agent ${name}`, 'invoke_agent', role, { 'gen_ai.agent.name': role }, at, above);
    return span.setAttribute('gen_ai.agent.id', name);
  }

  private start(key: string, name: OperationName, subject: unknown, given: Attributes, at: number, above?: Span): Span {
    const labels = { 'gen_ai.operation.name': name, ...given };
    const span = this.instruments.tracer.startSpan(
      `${name} ${subject}`,
      {
        kind: name === 'chat' ? SpanKind.CLIENT : SpanKind.INTERNAL,
        startTime: new Date(at),
        attributes: { ...labels, 'gen_ai.conversation.id': this.conversation },
      },
      above ? trace.setSpan(ROOT_CONTEXT, above) : ROOT_CONTEXT,
    );
    this.open.set(key, { name, span, startedAt: at, labels });
    return span;
  }

  private end(key: string, at: number, fault?: string): void {
    const operation = this.open.get(key);
    if (!operation) return;
    this.open.delete(key);
    const { name, span, startedAt, labels } = operation;
    const error = fault ? { 'error.type': fault } : {};
    if (fault) span.setStatus({ code: SpanStatusCode.ERROR });
    span.setAttributes(error).end(new Date(at));
    this.instruments.durations[name].record((at - startedAt) / 1000, { ...labels, ...error });
  }

  private countUsage({ round, usage }: EventOf<'round.finished'>): void {
    const operation = this.open.get(`round ${round}`);
    if (!operation) return;
    const { span, labels } = operation;
    span.setAttributes({
      'gen_ai.usage.input_tokens': usage.input,
      'gen_ai.usage.cache_read.input_tokens': usage.cached,
      'gen_ai.usage.cache_creation.input_tokens': usage.written,
      'gen_ai.usage.output_tokens': usage.output,
      'muster.usage.estimated': usage.estimated,
    });
    this.addToMetrics(usage, labels);
  }

  private addToMetrics(usage: Usage, labels: Attributes): void {
    for (const type of ['input', 'output'] as const)
      this.instruments.tokens.record(usage[type], { ...labels, 'gen_ai.token.type': type });
    if (usage.usd) this.instruments.cost.add(usage.usd, labels);
  }
}

function faultOf({ error, overflow, interrupted }: EventOf<'round.finished'>): string | undefined {
  if (overflow) return 'overflow';
  if (error) return interrupted ? 'output_limit' : 'provider_error';
  return interrupted ? 'interrupted' : undefined;
}
