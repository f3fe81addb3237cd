import type { ContentBlockParam, ImageBlockParam, Tool, ToolChoice } from '@anthropic-ai/sdk/resources/messages';
import type { Image } from '../../../shared/protocol/records.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import { tryParseJson } from '../../../shared/util/unless-fails.ts';
import type { Message, ModelRequest } from '../../team/ports.ts';
import type { Adapter } from '../adapter.ts';
import { callIdFor } from '../call-id.ts';
import type { Endpoint } from '../endpoint.ts';
import { encodeBody, historyEncoder, interleave, toolName } from '../request/encode.ts';
import { fieldsOf, toolChoiceOf, toolFieldsOf } from '../request/fields.ts';
import { toolSchema } from '../request/tool-schema.ts';

/** A reply's blocks in order, with null for each call. */
export type MessagesReplay = (ContentBlockParam | null)[];

const OPEN = {
  user: Buffer.from(',{"role":"user","content":['),
  assistant: Buffer.from(',{"role":"assistant","content":['),
};
const CLOSE = Buffer.from(']}');

const imageOf = ({ mediaType, data }: Image): ImageBlockParam => ({
  type: 'image',
  source: { type: 'base64', media_type: mediaType, data },
});

export const messagesEncoder: Adapter['encoder'] = (endpoint) => {
  function blocksOf(message: Message, replay?: MessagesReplay): ContentBlockParam[] {
    // A blank text is refused.
    const words = message.text.trim() ? [{ type: 'text' as const, text: message.text }] : [];
    if (message.role === 'assistant') {
      const calls = message.calls.map(
        (call): ContentBlockParam => ({
          type: 'tool_use',
          id: callIdFor(endpoint, call.providerId),
          name: toolName(call.tool),
          input: tryParseJson(call.arguments) ?? {},
        }),
      );
      return interleave<ContentBlockParam>(replay ?? words, calls);
    }
    const content = [...(message.images ?? []).map(imageOf), ...words];
    if (message.role === 'user') return content;
    return [{ type: 'tool_result', tool_use_id: callIdFor(endpoint, message.providerId), content }];
  }

  const encode = historyEncoder(endpoint, {
    tool: (tool): Tool => ({
      name: tool.name,
      description: tool.description,
      input_schema: toolSchema(tool, endpoint.quirks) as Tool.InputSchema,
      ...toolFieldsOf(endpoint),
    }),
    message: blocksOf,
  });

  return (request) => {
    const { tools, history, stamp } = encode(request);
    const { cache_control: mark, ...settings } = settingsOf(endpoint, request, stamp);
    // A request without tools, such as for a summary, is never repeated, and writing to the cache costs extra.
    const cached = Boolean(mark) && tools.length > 0;
    // One breakpoint follows the tools and prompt, which outlive a compaction. The other follows the history.
    const system = cached ? [{ type: 'text', text: request.system, cache_control: mark }] : request.system;
    const last = history.at(-1);
    if (cached && last?.length) history[history.length - 1] = withMark(last, mark);
    const fields = { model: endpoint.model, stream: true, ...settings, system };
    return { body: encodeBody(fields, tools, 'messages', inTurns(request.messages, history)), stamp };
  };
};

/** Adds `cache_control` to the last of some encoded blocks. */
const withMark = (blocks: Buffer, mark: unknown): Buffer =>
  Buffer.concat([blocks.subarray(0, -1), Buffer.from(`,"cache_control":${JSON.stringify(mark)}}`)]);

function settingsOf(endpoint: Endpoint, request: ModelRequest, stamp: string): Record<string, unknown> {
  const { parallel_tool_calls: parallel, reasoning_effort: effort, ...fields } = fieldsOf(endpoint, request);
  if (effort) fields.output_config = { ...(fields.output_config as object), effort };
  if (typeof fields.stop_sequences === 'string') fields.stop_sequences = [fields.stop_sequences];

  const { thinking } = fields;
  if (isObject(thinking) && thinking.type === 'enabled') {
    // Thinking on a budget must fit in the reply, and cannot begin in the middle of a turn.
    const budget = Math.min(Number(thinking.budget_tokens), Math.floor(Number(fields.max_tokens) / 2));
    const possible = budget >= 1024 && opensWithThought(request.messages, stamp);
    fields.thinking = possible ? { ...thinking, budget_tokens: budget } : undefined;
  }
  if (isObject(fields.thinking) && fields.thinking.type !== 'disabled')
    fields.temperature = fields.top_p = fields.top_k = undefined;
  // Claude takes one or the other.
  if (fields.temperature !== undefined) fields.top_p = undefined;

  const wanted = toolChoiceOf(endpoint, request);
  const single = parallel === false ? { disable_parallel_tool_use: true } : undefined;
  let choice: ToolChoice | undefined = single && { type: 'auto', ...single };
  if (wanted === 'none') choice = { type: 'none' };
  else if (wanted) choice = wanted === 'required' ? { type: 'any', ...single } : { type: 'tool', ...wanted, ...single };
  return { ...fields, tool_choice: choice };
}

/** Whether the turn in progress, if it has replies yet, began with this model's own thinking. */
function opensWithThought(messages: readonly Message[], stamp: string): boolean {
  const start = messages.findLastIndex(({ role }, index) => role === 'user' && messages[index - 1]?.role !== 'tool');
  const first = messages[start + 1];
  return first?.role !== 'assistant' || first.replay?.for === stamp;
}

/** Tool results and the user's words that follow them make one message. */
function inTurns(messages: readonly Message[], blocks: Buffer[]): Buffer[] {
  const parts: Buffer[] = [];
  let side: keyof typeof OPEN | undefined;
  for (const [index, bytes] of blocks.entries()) {
    const next = messages[index]?.role === 'assistant' ? 'assistant' : 'user';
    if (next === side) parts.push(bytes);
    else parts.push(...(side ? [CLOSE] : []), OPEN[next], bytes.subarray(1));
    side = next;
  }
  return [...parts, CLOSE];
}
