// A reply, `{ thought?, text?, calls?, usage }`, as the events of Anthropic's and OpenAI's streams.
// A call is `{ id, name, args }`. The usage is `{ input, read?, written?, output }`, where `input` includes the cached.

export function* messagesEvents({ thought, text, calls = [], usage: { input, read = 0, written = 0, output } }, model) {
  const usage = {
    input_tokens: input - read - written,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    output_tokens: output,
  };
  const id = `msg_${crypto.randomUUID()}`;
  yield { type: 'message_start', message: { id, type: 'message', role: 'assistant', model, content: [], usage } };
  const blocks = [
    thought && [
      { type: 'thinking', thinking: '', signature: '' },
      { type: 'thinking_delta', thinking: thought },
      { type: 'signature_delta', signature: 'signed' },
    ],
    text && [
      { type: 'text', text: '' },
      { type: 'text_delta', text },
    ],
    ...calls.map(({ id, name, args }) => [
      { type: 'tool_use', id, name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(args) },
    ]),
  ];
  for (const [index, [block, ...deltas]] of blocks.filter(Boolean).entries()) {
    yield { type: 'content_block_start', index, content_block: block };
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
    yield { type: 'content_block_stop', index };
  }
  yield { type: 'message_delta', delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' }, usage };
  yield { type: 'message_stop' };
}

/** A call may give its whole `item`, if it is not of a function. */
export function* responsesEvents({ thought, text, calls = [], usage: { input, read = 0, output } }) {
  const id = crypto.randomUUID();
  const items = [
    thought && {
      type: 'reasoning',
      id: `rs_${id}`,
      summary: [{ type: 'summary_text', text: thought }],
      encrypted_content: 'signed',
    },
    text && { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] },
    ...calls.map(({ id, args, item, ...named }) => ({
      id: `fc_${id}`,
      call_id: id,
      ...(item ?? { type: 'function_call', ...named, arguments: JSON.stringify(args) }),
    })),
  ];
  yield { type: 'response.created', response: { id: `resp_${id}`, created_at: 1, model: 'scripted' } };
  for (const [index, item] of items.filter(Boolean).entries()) {
    const place = { output_index: index, item_id: item.id };
    const isFunction = item.type === 'function_call';
    yield { type: 'response.output_item.added', ...place, item: isFunction ? { ...item, arguments: '' } : item };
    if (item.type === 'message') yield { type: 'response.output_text.delta', ...place, delta: text };
    if (isFunction) yield { type: 'response.function_call_arguments.delta', ...place, delta: item.arguments };
    yield { type: 'response.output_item.done', ...place, item: { ...item, status: 'completed' } };
  }
  const usage = {
    input_tokens: input,
    input_tokens_details: { cached_tokens: read },
    output_tokens: output,
    total_tokens: input + output,
  };
  yield { type: 'response.completed', response: { id: `resp_${id}`, usage } };
}

export const asServerEvent = (event) =>
  `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
