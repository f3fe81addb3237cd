import type { FunctionTool, ResponseInputContent, ResponseInputItem } from 'openai/resources/responses/responses';
import type { Image } from '../../../shared/protocol/records.ts';
import type { Message } from '../../team/ports.ts';
import type { Adapter } from '../adapter.ts';
import { callIdFor } from '../call-id.ts';
import { dataUrl, encodeBody, historyEncoder, interleave, toolName } from '../request/encode.ts';
import { cacheKeyOf, fieldsOf, toolChoiceOf, toolFieldsOf } from '../request/fields.ts';
import { toolSchema } from '../request/tool-schema.ts';

/** A reply's items in order, with null for each call. */
export type ResponsesReplay = (object | null)[];

export const assistantMessage = (text: string, phase?: string | null): object => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text }],
  ...(phase && { phase }),
});

const partsOf = (text: string, images: readonly Image[] = []) =>
  [
    { type: 'input_text', text },
    ...images.map((image) => ({ type: 'input_image' as const, image_url: dataUrl(image), detail: 'auto' as const })),
  ] satisfies ResponseInputContent[];

export const responsesEncoder: Adapter['encoder'] = (endpoint) => {
  function itemsOf(message: Message, replay?: ResponsesReplay): object[] {
    const { role, text } = message;
    if (role === 'user') return [{ role, content: partsOf(text, message.images) } satisfies ResponseInputItem];
    if (role === 'tool') {
      const output = message.images?.length ? partsOf(text, message.images) : text;
      const call_id = callIdFor(endpoint, message.providerId);
      return [{ type: 'function_call_output', call_id, output } satisfies ResponseInputItem];
    }
    // Without an item's own `id`, the provider looks for nothing that it has not stored.
    const calls = message.calls.map(
      (call): ResponseInputItem => ({
        type: 'function_call',
        call_id: callIdFor(endpoint, call.providerId),
        name: toolName(call.tool),
        arguments: call.arguments,
      }),
    );
    return interleave<object>(replay ?? (text ? [assistantMessage(text)] : []), calls);
  }

  const encode = historyEncoder(endpoint, {
    tool: (tool): Omit<FunctionTool, 'strict'> => ({
      type: 'function',
      name: tool.name,
      description: tool.description,
      parameters: toolSchema(tool, endpoint.quirks),
      ...toolFieldsOf(endpoint),
    }),
    message: itemsOf,
  });

  return (request) => {
    const { tools, history, stamp } = encode(request);
    const choice = toolChoiceOf(endpoint, request);
    const { reasoning_effort: effort, ...optional } = fieldsOf(endpoint, request);
    if (effort) optional.reasoning = { ...(optional.reasoning as object), effort };
    const fields = {
      model: endpoint.model,
      stream: true,
      prompt_cache_key: cacheKeyOf(endpoint, request),
      ...optional,
      instructions: request.system,
      tool_choice: typeof choice === 'object' ? { type: 'function', ...choice } : choice,
    };
    return { body: encodeBody(fields, tools, 'input', history), stamp };
  };
};
