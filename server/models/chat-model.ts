import { type Model, ModelError } from '../team/ports.ts';
import { chatReader } from './chat-reply.ts';
import { encodeRequest } from './chat-request.ts';
import type { Endpoint } from './endpoint.ts';
import { type Send, streamEvents } from './event-stream.ts';

/** A model behind the Chat Completions API. */
export function chatModel(endpoint: Endpoint): Model {
  let sender: Promise<Send> | undefined;
  return {
    name: endpoint.model,
    price: () => undefined,
    contextWindow: endpoint.contextWindow,
    async stream(request, onDelta, signal) {
      sender ??= import('./openai-client.ts').then(({ openaiSender }) => openaiSender(endpoint, '/chat/completions'));
      const send = await sender;
      const reader = chatReader(endpoint, (channel, text) => {
        if (!signal.aborted) onDelta(channel, text);
      });
      try {
        await streamEvents(endpoint, send, encodeRequest(endpoint.model, request), reader, signal);
        return reader.reply();
      } catch (error) {
        if (error instanceof ModelError) error.details.refused = !reader.began();
        throw error;
      }
    },
  };
}
