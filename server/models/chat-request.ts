/// <reference lib="es2024.string" />
import type { ChatCompletionMessageParam, ChatCompletionTool } from 'openai/resources/chat/completions';
import type { Message, ModelRequest, ToolSpec } from '../team/ports.ts';
import { toolSchema } from './tool-schema.ts';

/** Encodes each item once, with a comma before it, so that a request costs a copy however long its history. */
function encodeOnce<Item extends object>(toWire: (item: Item) => object): (item: Item) => Buffer {
  const encoded = new WeakMap<Item, Buffer>();
  return (item) => {
    let bytes = encoded.get(item);
    if (!bytes) {
      bytes = Buffer.from(`,${JSON.stringify(toWire(item))}`);
      encoded.set(item, bytes);
    }
    return bytes;
  };
}

// Providers refuse half a character, in every later request too.
const encodeMessage = encodeOnce((message: Message): ChatCompletionMessageParam => {
  const content = message.text.toWellFormed();
  if (message.role === 'user') return { role: 'user', content };
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.providerId, content };
  if (!message.calls.length) return { role: 'assistant', content };
  const calls = message.calls.map(({ providerId, tool, arguments: text }) => ({
    id: providerId,
    type: 'function' as const,
    function: { name: tool, arguments: text.toWellFormed() },
  }));
  return { role: 'assistant', content: content || null, tool_calls: calls };
});

const encodeTool = encodeOnce(
  (tool: ToolSpec): ChatCompletionTool => ({
    type: 'function',
    function: { name: tool.name, description: tool.description, parameters: toolSchema(tool) },
  }),
);

const END = Buffer.from(']}');

/** `messages` comes last, so that each request extends the one before byte for byte. */
export function encodeRequest(model: string, { system, messages, tools }: ModelRequest): Buffer {
  const head = `{"model":${JSON.stringify(model)},"stream":true,"stream_options":{"include_usage":true}`;
  const first = JSON.stringify({ role: 'system', content: system.toWellFormed() });
  return Buffer.concat([
    Buffer.from(tools.length ? `${head},"tools":[` : head),
    ...tools.map((tool, place) => (place ? encodeTool(tool) : encodeTool(tool).subarray(1))),
    Buffer.from(`${tools.length ? ']' : ''},"messages":[${first}`),
    ...messages.map(encodeMessage),
    END,
  ]);
}
