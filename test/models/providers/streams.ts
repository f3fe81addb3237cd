// How each provider streams a reply, oddities included. Each yields events, or a string to send as it is.
import { sign } from './refusals.ts';

/** Where a reply that hangs stops: after all that the provider sends while the model is still writing. */
export const HOLD = Symbol('hold');
const halves = (text) => [text.slice(0, 3), text.slice(3)];
let count = 0;

const opening = (index, id, name, text = '') => ({ index, id, function: { name, arguments: text } });
const inPieces =
  (id, later = {}) =>
  (index, name, text) => [
    opening(index, id(index, name), name),
    ...halves(text).map((piece) => ({ index, id: later.id, function: { name: later.name, arguments: piece } })),
  ];
const usual = () => `call_${++count}`;
const counts = ({ input, cached, output }) => ({
  prompt_tokens: input,
  completion_tokens: output,
  prompt_tokens_details: { cached_tokens: cached },
});

const chat = ({
  think = (text) => [{ reasoning_content: text }],
  call = inPieces(usual),
  first,
  finish,
  usage,
  streamsCalls = () => true,
} = {}) =>
  function* ({ reasoning, text, calls, tokens }, body) {
    const delta = (fields) => ({ choices: [{ delta: fields }] });
    yield first ?? delta({ role: 'assistant', content: null });
    if (reasoning) yield* think(reasoning, body).map(delta);
    if (text) yield* halves(text).map((content) => delta({ content }));
    if (!streamsCalls(body)) yield HOLD;
    for (const [index, { tool, args }] of calls.entries())
      yield* call(index, tool, JSON.stringify(args)).map((fragment) => delta({ tool_calls: [fragment] }));
    yield HOLD;
    yield { choices: [{ delta: {}, finish_reason: finish ?? (calls.length ? 'tool_calls' : 'stop') }] };
    yield usage?.(tokens) ?? { choices: [], usage: counts(tokens) };
    yield 'data: [DONE]\n\n';
  };

function* responses({ reasoning, text, calls, tokens }, body) {
  const event = (type, fields) => ({ type: `response.${type}`, ...fields });
  const response = { id: `resp_${++count}` };
  yield event('created', { response });
  if (reasoning) {
    const id = `rs_${++count}`;
    const sealed = body.include?.includes('reasoning.encrypted_content') ? `sealed:${id}` : null;
    yield event('output_item.added', { item: { type: 'reasoning', id, summary: [] } });
    if (body.reasoning?.summary)
      for (const delta of halves(reasoning))
        yield event('reasoning_summary_text.delta', { item_id: id, summary_index: 0, delta });
    yield event('output_item.done', {
      item: { type: 'reasoning', id, summary: [{ type: 'summary_text', text: reasoning }], encrypted_content: sealed },
    });
  }
  if (text) {
    const item = { type: 'message', id: `msg_${++count}`, role: 'assistant', phase: 'commentary', content: [] };
    yield event('output_item.added', { item });
    for (const delta of halves(text)) yield event('output_text.delta', { item_id: item.id, delta });
    yield event('output_item.done', { item: { ...item, content: [{ type: 'output_text', text }] } });
  }
  for (const { tool, args, namespace } of calls) {
    const item = {
      type: 'function_call',
      namespace,
      id: `fc_${++count}`,
      call_id: usual(),
      name: tool,
      arguments: JSON.stringify(args),
    };
    yield event('output_item.added', { item: { ...item, arguments: '' } });
    for (const delta of halves(item.arguments))
      yield event('function_call_arguments.delta', { item_id: item.id, delta });
    yield event('output_item.done', { item });
  }
  yield HOLD;
  const usage = {
    input_tokens: tokens.input,
    input_tokens_details: { cached_tokens: tokens.cached },
    output_tokens: tokens.output,
    total_tokens: tokens.input + tokens.output,
  };
  yield event('completed', { response: { ...response, usage } });
}

function* messages({ reasoning, text, calls, tokens }, body) {
  let index = 0;
  function* block(content_block, deltas) {
    yield { type: 'content_block_start', index, content_block };
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
    yield { type: 'content_block_stop', index: index++ };
  }
  // Nothing is cached unless the request asks.
  const cached = body.messages.at(-1).content.at(-1).cache_control ? tokens.cached : 0;
  const usage = { input_tokens: tokens.input - cached, cache_read_input_tokens: cached, output_tokens: 1 };
  const message = { id: `msg_${++count}`, type: 'message', role: 'assistant', model: body.model, content: [], usage };
  yield { type: 'message_start', message };
  yield { type: 'ping' };
  const shown = body.thinking?.display === 'summarized' ? reasoning : '';
  if (reasoning)
    yield* block({ type: 'thinking', thinking: '', signature: '' }, [
      ...halves(shown).map((thinking) => ({ type: 'thinking_delta', thinking })),
      { type: 'signature_delta', signature: sign(body, body.messages, shown) },
    ]);
  yield* block(
    { type: 'text', text: '' },
    halves(text).map((piece) => ({ type: 'text_delta', text: piece })),
  );
  if (!body.tools?.every((tool) => tool.eager_input_streaming)) yield HOLD;
  for (const { tool, args } of calls)
    yield* block(
      { type: 'tool_use', id: `toolu_${++count}`, name: tool, input: {} },
      halves(JSON.stringify(args)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    );
  yield HOLD;
  yield {
    type: 'message_delta',
    delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' },
    usage: { input_tokens: null, output_tokens: tokens.output },
  };
  yield { type: 'message_stop' };
}

/** Gemini's own API, which Gemini CLI speaks. */
export function* generateContent({ reasoning, text, calls, tokens }) {
  const chunk = (parts, finishReason) => ({ candidates: [{ content: { role: 'model', parts }, finishReason }] });
  if (reasoning) yield chunk([{ text: reasoning, thought: true }]);
  if (text) yield* halves(text).map((piece) => chunk([{ text: piece }]));
  yield HOLD;
  const parts = calls.map(({ tool, args }) => ({ functionCall: { name: tool, args }, thoughtSignature: 'signed' }));
  const usageMetadata = {
    promptTokenCount: tokens.input,
    cachedContentTokenCount: tokens.cached,
    candidatesTokenCount: tokens.output,
    totalTokenCount: tokens.input + tokens.output,
  };
  yield { ...chunk(parts, 'STOP'), usageMetadata };
}

/** An event as it is sent. */
export const encode = (event) =>
  typeof event === 'string' ? event : `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;

const inReasoning = (text) => halves(text).map((reasoning) => ({ reasoning }));
const inTags = (tag) => (text) =>
  [...halves(`<${tag}>`), text, ...halves(`</${tag}>`), '\n\n'].map((content) => ({ content }));
const detail = (fields) => [{ type: 'reasoning.text', index: 0, ...fields }];

export const STREAMS = {
  openai: responses,
  azure: responses,
  anthropic: messages,
  gemini: chat({
    think: (text, body) => (body.extra_body?.google.thinking_config.include_thoughts ? inTags('thought')(text) : []),
    call: (index, name, text) => [
      opening(undefined, usual(), name, text),
      ...(index ? [] : [{ extra_content: { google: { thought_signature: 'signed' } } }]),
    ],
    finish: 'stop',
  }),
  deepseek: chat({
    first: ': keep-alive\n\n',
    usage: ({ input, cached, output }) => ({
      usage: { prompt_tokens: input, completion_tokens: output, prompt_cache_hit_tokens: cached },
    }),
  }),
  qwen: chat({ call: inPieces(usual, { id: '' }) }),
  kimi: chat({
    call: inPieces((index, name) => `functions.${name}:${index}`),
    usage: ({ input, cached, output }) => ({
      choices: [{ usage: { prompt_tokens: input, completion_tokens: output, cached_tokens: cached } }],
    }),
  }),
  glm: chat({
    streamsCalls: (body) => body.tool_stream,
    call: (index, name, text) => [opening(index + 1, usual(), name, text)],
  }),
  openrouter: chat({
    first: ': OPENROUTER PROCESSING\n\n',
    think: (text) => [
      ...halves(text).map((piece) => ({ reasoning: piece, reasoning_details: detail({ text: piece }) })),
      { reasoning_details: detail({ signature: 'signed' }) },
    ],
    usage: (tokens) => ({ choices: [], usage: { ...counts(tokens), cost: 0.25 } }),
  }),
  groq: chat({ think: inReasoning, call: (index, name, text) => [opening(index, usual(), name, text)] }),
  mistral: chat({
    think: (text) => [{ content: [{ type: 'thinking', thinking: [{ type: 'text', text }] }] }],
    call: (index, name, text) => [opening(index, String(1e8 + ++count), name, text)],
  }),
  ollama: chat({ think: inReasoning, call: (_, name, text) => [opening(0, undefined, name, text)] }),
  lmstudio: chat({ think: inTags('think'), call: inPieces(usual, { name: '' }) }),
  vllm: chat({ think: inReasoning, call: inPieces(() => undefined) }),
  llamacpp: chat(),
};
