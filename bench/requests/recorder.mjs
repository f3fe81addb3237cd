// A model server for four APIs. It thinks and calls one tool, ends the turn once it has the result, and records both requests.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const THOUGHT = 'I will read it.';
const ANSWER = 'It is read.';
const CALL_ID = 'call_recorded';

function* messages(call, { model }) {
  const usage = { input_tokens: 10, output_tokens: 5 };
  yield {
    type: 'message_start',
    message: { id: 'msg_1', type: 'message', role: 'assistant', model, content: [], usage },
  };
  const blocks = call
    ? [
        [
          { type: 'thinking', thinking: '', signature: '' },
          { type: 'thinking_delta', thinking: THOUGHT },
          { type: 'signature_delta', signature: 'signed' },
        ],
        [
          { type: 'tool_use', id: CALL_ID, name: call.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(call.args) },
        ],
      ]
    : [
        [
          { type: 'text', text: '' },
          { type: 'text_delta', text: ANSWER },
        ],
      ];
  for (const [index, [block, ...deltas]] of blocks.entries()) {
    yield { type: 'content_block_start', index, content_block: block };
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
    yield { type: 'content_block_stop', index };
  }
  yield { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage };
  yield { type: 'message_stop' };
}

function* responses(call) {
  const items = call
    ? [
        {
          type: 'reasoning',
          id: 'rs_1',
          summary: [{ type: 'summary_text', text: THOUGHT }],
          encrypted_content: 'signed',
        },
        { type: 'function_call', id: 'fc_1', call_id: CALL_ID, name: call.name, arguments: JSON.stringify(call.args) },
      ]
    : [{ type: 'message', id: 'msg_1', role: 'assistant', content: [{ type: 'output_text', text: ANSWER }] }];
  yield { type: 'response.created', response: { id: 'resp_1' } };
  for (const item of items) {
    yield { type: 'response.output_item.added', item: call ? { ...item, arguments: '' } : item };
    if (!call) yield { type: 'response.output_text.delta', item_id: item.id, delta: ANSWER };
    if (item.arguments)
      yield { type: 'response.function_call_arguments.delta', item_id: item.id, delta: item.arguments };
    yield { type: 'response.output_item.done', item };
  }
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  yield { type: 'response.completed', response: { id: 'resp_1', usage } };
}

function* chat(call, { model }) {
  const chunk = (delta, reason) => ({ id: 'chat_1', choices: [{ index: 0, delta, finish_reason: reason }] });
  if (!call) return yield chunk({ role: 'assistant', content: ANSWER }, 'stop');
  const isGemini = model.includes('gemini');
  if (!isGemini) yield chunk({ role: 'assistant', reasoning_content: THOUGHT });
  const signature = isGemini && { extra_content: { google: { thought_signature: 'signed' } } };
  const written = { name: call.name, arguments: JSON.stringify(call.args) };
  yield chunk(
    { tool_calls: [{ index: 0, id: CALL_ID, type: 'function', function: written, ...signature }] },
    'tool_calls',
  );
}

function* gemini(call) {
  const part = call ? { functionCall: { id: CALL_ID, ...call }, thoughtSignature: 'signed' } : { text: ANSWER };
  yield { candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] };
}

const APIS = { '/messages': messages, '/responses': responses, '/completions': chat, ':streamGenerateContent': gemini };

/** `requests` are those that offer the tool of `call`. Agents also make others, such as for a title. */
export async function startRecorder(call) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { url, headers } = incoming;
    const reply = Object.entries(APIS).find(([ending]) => url.split('?')[0].endsWith(ending))?.[1];
    if (!reply) return response.writeHead(404).end();
    const body = await json(incoming);
    const offersTool = JSON.stringify(body.tools ?? []).includes(`"${call.name}"`);
    if (offersTool) requests.push({ url, headers, body });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of reply(offersTool && requests.length === 1 ? call : undefined, body))
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.end(reply === chat ? 'data: [DONE]\n\n' : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, close: () => server.close() };
}
