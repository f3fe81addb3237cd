// What each provider refuses, as its documents and its users report. A rule gives the reason, or nothing.
import { createHash } from 'node:crypto';
import { historyFault } from '../../support/strict-history.ts';
import { claudeSchemas, geminiSchemas, kimiSchemas, llamaSchemas, validSchemas } from './schema-refusals.ts';

const calling = (body) => body.messages.filter((message) => message.tool_calls);
const ids = (body) => calling(body).flatMap((message) => message.tool_calls.map((call) => call.id));
const forces = ({ tool_choice: choice }) => choice && choice !== 'auto' && choice !== 'none';

const noField =
  (...names) =>
  (body) =>
    names.find((name) => name in body)?.concat(' is not supported');
const noMessageField =
  (...names) =>
  (body) =>
    names.find((name) => body.messages.some((message) => name in message))?.concat(' is not allowed in a message');
const onlyFields =
  (...names) =>
  (body) =>
    Object.keys(body)
      .find((name) => !['model', 'stream', 'messages', 'tools', 'tool_choice', ...names].includes(name))
      ?.concat(' is unknown');
const passedBack = (needs) => (body) =>
  body.thinking?.type !== 'disabled' &&
  body.messages.some((message) => needs(message, body) && !message.reasoning_content) &&
  'The `reasoning_content` in the thinking mode must be passed back to the API.';
const notForcedWhileThinking = (body) =>
  forces(body) &&
  body.thinking?.type !== 'disabled' &&
  body.enable_thinking !== false &&
  'tool_choice cannot be forced while thinking';
const uniqueIds = (body) => new Set(ids(body)).size < ids(body).length && 'a call id is repeated';

function chat(body) {
  if (body.tools?.length === 0 || (!body.tools && body.tool_choice)) return 'tools may not be empty';
  if (body.messages.some((message) => message.role === 'tool' && JSON.stringify(message.content).includes('image_url')))
    return 'a tool message holds only text';
  return historyFault(body.messages);
}

function responses(body) {
  if (body.store !== false) return 'this account stores nothing';
  if (body.prompt_cache_key?.length > 64) return 'prompt_cache_key is too long';
  if (body.tools?.some((tool) => tool.strict !== false)) return 'a strict schema must require every property';
  const open = new Set();
  for (const [index, item] of body.input.entries()) {
    if (item.type === 'reasoning' && item.encrypted_content !== `sealed:${item.id}`) return `Item ${item.id} not found`;
    if (item.type === 'reasoning' && !['message', 'function_call'].includes(body.input[index + 1]?.type))
      return 'reasoning was provided without its required following item';
    if (item.type === 'function_call') open.add(item.call_id);
    if (item.type === 'function_call_output' && !open.delete(item.call_id)) return 'No tool call found for an output';
    if (item.role === 'user' && open.size > 0) break;
  }
  return open.size > 0 && 'No tool output found for a function call';
}

/** Claude's signature covers its thinking and everything that came before. */
export const sign = ({ system, tools }, before, thinking) =>
  createHash('sha1')
    .update(
      JSON.stringify([system, tools, before, thinking], (key, value) => (key === 'cache_control' ? undefined : value)),
    )
    .digest('hex');

function messages(body) {
  if (!body.max_tokens) return 'max_tokens is required';
  if (body.max_tokens > 128_000) return `max_tokens: ${body.max_tokens} > 128000`;
  if (body.thinking && body.thinking.type !== 'adaptive') return 'this model thinks only adaptively';
  if (['any', 'tool'].includes(body.tool_choice?.type)) return 'tool_choice cannot be forced';
  if (body.messages.at(-1).role !== 'user') return 'the user must speak last';
  const seen = new Set();
  let open = [];
  for (const [index, { role, content }] of body.messages.entries()) {
    if (role !== (index % 2 ? 'assistant' : 'user')) return 'roles must alternate';
    const answers = content.filter((block) => block.type === 'tool_result').length;
    if (String(content.slice(0, answers).map((block) => block.tool_use_id)) !== String(open))
      return 'each tool_use needs a tool_result first in the next message';
    open = content.flatMap((block) => (block.type === 'tool_use' ? block.id : []));
    if (open.some((id) => !/^[\w-]+$/.test(id) || seen.has(id) || !seen.add(id)))
      return 'tool_use ids must be plain and unique';
    for (const block of content) {
      if (block.type === 'text' && !block.text.trim()) return 'text blocks must not be blank';
      if (block.type === 'thinking' && block.signature !== sign(body, body.messages.slice(0, index), block.thinking))
        return 'Invalid signature in thinking block';
    }
  }
}

const SAMPLING = ['temperature', 'top_p', 'max_tokens', 'stop', 'parallel_tool_calls', 'reasoning_effort'];
const openai = [
  responses,
  validSchemas,
  noField('temperature', 'top_p', 'stop', 'seed', 'max_tokens', 'frequency_penalty', 'stream_options'),
];

export const REFUSALS = {
  openai,
  azure: openai,
  anthropic: [
    messages,
    claudeSchemas,
    onlyFields('system', 'max_tokens', 'thinking', 'output_config', 'cache_control', 'stop_sequences'),
  ],
  gemini: [
    chat,
    geminiSchemas,
    onlyFields(...SAMPLING, 'stream_options', 'extra_body'),
    (body) =>
      body.reasoning_effort &&
      body.extra_body &&
      'Expected one of either `reasoning_effort` or custom `thinking_config`; found both.',
    (body) => body.reasoning_effort === 'none' && 'thinking cannot be turned off',
    (body) =>
      calling(body).some(
        ({ tool_calls: [first] }) =>
          !/^(signed|skip_thought_signature_validator)$/.test(first.extra_content?.google.thought_signature),
      ) && 'Function call is missing a thought_signature',
  ],
  deepseek: [
    chat,
    validSchemas,
    passedBack(({ role }, { tools }) => role === 'assistant' && tools),
    notForcedWhileThinking,
  ],
  qwen: [chat, notForcedWhileThinking],
  kimi: [
    chat,
    kimiSchemas,
    passedBack((message) => message.tool_calls),
    notForcedWhileThinking,
    uniqueIds,
    noField('temperature', 'max_tokens'),
  ],
  glm: [chat],
  openrouter: [
    chat,
    claudeSchemas,
    (body) => JSON.stringify(body).split('"cache_control"').length > 5 && 'four cache breakpoints at most',
    (body) =>
      body.messages.some((message) => message.reasoning_details?.some((detail) => !detail.signature || !detail.text)) &&
      'Invalid signature',
  ],
  groq: [chat, noMessageField('reasoning_content', 'name'), noField('logprobs', 'logit_bias')],
  mistral: [
    chat,
    noMessageField('reasoning_content', 'reasoning', 'reasoning_details'),
    onlyFields(...SAMPLING, 'random_seed', 'frequency_penalty'),
    (body) => ids(body).some((id) => !/^[A-Za-z0-9]{9}$/.test(id)) && 'an id must be nine letters and digits',
    (body) =>
      body.messages.some(({ role }, index) => role === 'user' && body.messages[index - 1]?.role === 'tool') &&
      "Unexpected role 'user' after role 'tool'",
  ],
  ollama: [chat],
  lmstudio: [chat],
  vllm: [chat],
  llamacpp: [chat, llamaSchemas],
};
