import type { Image } from '../../../shared/protocol/records.ts';
import type { Message } from '../../team/ports.ts';
import type { ToolSpec } from '../../team/tool.ts';
import type { Adapter } from '../adapter.ts';
import { callIdFor } from '../call-id.ts';
import { dataUrl, encodeBody, historyEncoder, items, toolName } from '../request/encode.ts';
import { cacheKeyOf, fieldsOf, toolChoiceOf, toolFieldsOf } from '../request/fields.ts';
import { toolSchema } from '../request/tool-schema.ts';
import type { ChatReplay } from './reply.ts';

const MARK = { cache_control: { type: 'ephemeral' } };
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };
const BRIDGE: Message = { role: 'assistant', text: 'I have the results.', calls: [] };

export const chatEncoder: Adapter['encoder'] = (endpoint) => {
  const { cache, requires, repliesAfterTools } = endpoint.quirks;

  function contentOf(text: string, images: readonly Image[] = [], mark?: object): string | object[] {
    if (images.length === 0 && cache !== 'marks') return text;
    const pictures = images.map((image) => ({ type: 'image_url', image_url: { url: dataUrl(image) } }));
    return [...pictures, { type: 'text', text, ...mark }];
  }

  function wireOf(message: Message, { thought, extras, ...reasoning }: ChatReplay = {}, mark?: object): object {
    const { role, text } = message;
    if (role === 'user') return { role, content: contentOf(text, message.images, mark) };
    if (role === 'tool')
      return { role, tool_call_id: callIdFor(endpoint, message.providerId), content: contentOf(text, [], mark) };
    const thinking = { type: 'thinking', thinking: [{ type: 'text', text: thought }] };
    const content = thought ? [thinking, ...(text ? [{ type: 'text', text }] : [])] : text || null;
    // A reply that was interrupted, or written by another model, has none. Kimi takes an empty string for a missing one.
    if (requires === 'reasoning_content' && !reasoning.reasoning_details)
      reasoning.reasoning_content ||= reasoning.reasoning ?? ' ';
    if (message.calls.length === 0) return { role, content, ...reasoning };
    const calls = message.calls.map((call, place) => ({
      id: callIdFor(endpoint, call.providerId),
      type: 'function',
      function: { name: toolName(call.tool), arguments: call.arguments },
      extra_content: extras?.[place] ?? (requires === 'thought_signature' && place === 0 ? UNSIGNED : undefined),
    }));
    return { role, content, ...reasoning, tool_calls: calls };
  }

  const encode = historyEncoder(endpoint, {
    tool: (tool: ToolSpec) => ({
      type: 'function',
      function: {
        name: tool.name,
        description: tool.description,
        parameters: toolSchema(tool, endpoint.quirks),
        ...toolFieldsOf(endpoint),
      },
    }),
    message: (message, replay: ChatReplay | undefined) => [wireOf(message, replay)],
  });

  return (request) => {
    const messages = arrange(request.messages, repliesAfterTools);
    const { tools, history, stamp } = encode({ ...request, messages });
    const last = messages.at(-1);
    if (last && cache === 'marks') history[history.length - 1] = items(wireOf(last, undefined, MARK));
    const choice = toolChoiceOf(endpoint, request);
    const fields = {
      model: endpoint.model,
      stream: true,
      prompt_cache_key: cacheKeyOf(endpoint, request),
      ...fieldsOf(endpoint, request),
      tool_choice: typeof choice === 'object' ? { type: 'function', function: choice } : choice,
    };
    const system = items({ role: 'system', content: contentOf(request.system, [], MARK) });
    return { body: encodeBody(fields, tools, 'messages', [system, ...history]), stamp };
  };
};

const carriers = new WeakMap<Message, Message>();

/** A tool's result can hold only text here, so its images go in a user's message after the round's results. */
function arrange(messages: readonly Message[], repliesAfterTools: boolean): Message[] {
  const arranged: Message[] = [];
  let images: Image[] = [];
  const add = (message: Message): void => {
    if (repliesAfterTools && message.role === 'user' && arranged.at(-1)?.role === 'tool') arranged.push(BRIDGE);
    arranged.push(message);
  };
  for (let index = 0; index < messages.length; index++) {
    const message = messages[index] as Message;
    add(message);
    if (message.role !== 'tool') continue;
    if (message.images) images.push(...message.images);
    const next = messages[index + 1];
    if (images.length === 0 || next?.role === 'tool') continue;
    // Chat templates want the sides to alternate, so a user's message that follows joins in.
    const user = next?.role === 'user' ? next : undefined;
    if (user) index++;
    const all = [...images, ...(user?.images ?? [])];
    const text = `[The tool results above came with images.]${user ? `\n${user.text}` : ''}`;
    const known = carriers.get(user ?? message);
    const carrier: Message =
      known?.role === 'user' && known.images?.length === all.length ? known : { role: 'user', text, images: all };
    carriers.set(user ?? message, carrier);
    add(carrier);
    images = [];
  }
  return arranged;
}
