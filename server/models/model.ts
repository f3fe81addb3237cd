import type { Channel } from '../../shared/protocol/frames.ts';
import { holdsSecret, redact } from '../platform/secrets/secrets.ts';
import { type Model, ModelError, type ModelReply, type ModelRequest } from '../team/ports.ts';
import type { Adapter } from './adapter.ts';
import type { Endpoint } from './endpoint.ts';
import { withUniqueIds } from './reply/calls.ts';
import { Output } from './reply/output.ts';
import { stagger } from './reply/stagger.ts';
import { truncationCheck } from './reply/truncation.ts';
import { createCacheWarming } from './request/cache-warming.ts';
import { garbled } from './transport/errors.ts';
import { streamEvents } from './transport/event-stream.ts';

export const ADAPTERS: Record<Endpoint['quirks']['api'], () => Promise<{ adapter: Adapter }>> = {
  chat: () => import('./chat/chat.ts'),
  responses: () => import('./responses/responses.ts'),
  messages: () => import('./messages/messages.ts'),
};

const CUT_OFF = /length|max_tokens|max_output_tokens/i;

/** The `stream` of a model, whichever API it is behind. Its adapter is loaded on first use. */
export function streamFrom(endpoint: Endpoint): Model['stream'] {
  const { api, replay, maxTools, cache } = endpoint.quirks;
  const truncation = truncationCheck();
  const paysForWrites = api === 'messages' || cache === 'marks';
  const warmCache = paysForWrites ? createCacheWarming() : undefined;
  const load = async () => {
    const { adapter } = await ADAPTERS[api]();
    return { adapter, send: adapter.sender(endpoint, adapter.path), encode: adapter.encoder(endpoint) };
  };
  let loaded: ReturnType<typeof load> | undefined;

  async function attempt(
    request: ModelRequest,
    onDelta: (channel: Channel, text: string) => void,
    signal: AbortSignal,
  ): Promise<ModelReply> {
    loaded ??= load();
    const { adapter, send, encode } = await loaded;
    const excess = request.tools.length - maxTools;
    const { body, stamp } = encode(excess > 0 ? { ...request, tools: request.tools.slice(0, maxTools) } : request);
    const secrets = endpoint.secrets();
    const output = new Output(endpoint.quirks.startsInThought, secrets, (channel, text) => {
      if (!signal.aborted) onDelta(channel, text);
    });
    const reader = adapter.reader(output, endpoint);
    const onBegun = await warmCache?.(request, signal);
    const sendAndRelease: typeof send = (...given) => send(...given).finally(onBegun);
    try {
      await streamEvents(endpoint, sendAndRelease, body, reader, output, signal);
    } catch (error) {
      onBegun?.();
      if (error instanceof ModelError) error.details.refused = !output.began;
      throw error;
    }
    output.end();
    await stagger();

    const { stopReason = '', usage } = output;
    const cutOff = CUT_OFF.test(stopReason);
    const written = output.calls.all();
    const calls = withUniqueIds(
      written.filter((call) => call.tool),
      request.messages,
    ).map((call) => ({ ...call, tool: redact(call.tool, secrets), arguments: redact(call.arguments, secrets) }));
    if (calls.length < written.length && !cutOff) throw garbled(endpoint, 'a tool call without a name');

    const reply: ModelReply = { calls, cutOff, usage };
    if (usage?.written) reply.refresh = adapter.refresh?.bind(adapter, send, body);
    const data = replay === 'never' ? undefined : reader.replay();
    // Signed reasoning cannot be redacted, so it is left out whole.
    if (data && !holdsSecret(JSON.stringify(data), secrets)) reply.replay = { for: stamp, data };
    if (excess > 0) reply.warning = `This model takes ${maxTools} tools at most, so the last ${excess} were left out.`;
    else if (usage && api === 'chat') reply.warning = truncation(request, usage.input);
    return reply;
  }
  return attempt;
}
