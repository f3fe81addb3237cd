// A model server for four APIs. It thinks and calls one tool, ends the turn once it has the result, and records both requests.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { asServerEvent, messagesEvents, responsesEvents } from './replies.mjs';

const THOUGHT = 'I will read it.';
const ANSWER = 'It is read.';
const CALL_ID = 'call_recorded';

const replyOf = (call) => ({
  ...(call ? { thought: THOUGHT, calls: [{ id: CALL_ID, ...call }] } : { text: ANSWER }),
  usage: { input: 10, output: 5 },
});
const messages = (call, { model }) => messagesEvents(replyOf(call), model);
const responses = (call) => responsesEvents(replyOf(call));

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
      response.write(asServerEvent(event));
    response.end(reply === chat ? 'data: [DONE]\n\n' : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, close: () => server.close() };
}
