import { text as readText } from 'node:stream/consumers';
import { agentOf, serveProvider } from './provider-server.ts';
import { historyFault } from './strict-history.ts';

/** A reply that calls one tool. Replies in an array are joined into one: `['Looking.', call(…), call(…)]`. */
export const call = (tool, args = {}) => ({ calls: [{ tool, args }] });

/** A promise that the test opens, to hold a reply in mid-stream: `{ text, until: gate }`. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}

/** A reply that writes `text` and then hangs until it is aborted. */
export const hang = (text = '') => ({ text, until: new Promise(() => {}) });

/**
 * A Chat Completions server that refuses what real providers refuse.
 *
 * `script` maps an agent's name (or `*`, or `summary` for compactions) to its replies in order, or to a function of the
 * request. A reply is a string, an array of replies to join, a function of the request, or an object with any of:
 * `text`, `reasoning`, `calls`, `until` (a promise awaited after those), `more` (text that follows it), `finish`
 * (null closes the stream with no reason), `usage` (null sends none), `status` with `error` and `headers`.
 *
 * Each request is recorded as `{ agent, step, body, raw, text, last, tools, aborted }`, where `step` counts that agent's
 * requests from 0, `text` is all of its messages and `last` those after its latest reply.
 */
export async function startModel(script, { record = true } = {}) {
  const steps = new Map();
  const requests = [];
  const faults = [];
  const requestsOf = (agent) => requests.filter((request) => request.agent === agent);

  async function answer(incoming, response) {
    const raw = await readText(incoming);
    const body = JSON.parse(raw);
    const texts = body.messages.map(({ content }) =>
      Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? ''),
    );
    const text = texts.join('\n');
    const agent = agentOf(body, text);
    const last = texts.slice(body.messages.findLastIndex((message) => message.role === 'assistant') + 1).join('\n');
    const tools = body.tools?.map((tool) => tool.function.name) ?? [];
    const request = { agent, step: steps.get(agent) ?? 0, body, raw, text, last, tools, aborted: false };
    steps.set(agent, request.step + 1);
    if (record) requests.push(request);
    response.on('close', () => {
      request.aborted = !response.writableEnded;
    });

    const replies = script[agent] ?? script['*'];
    const planned = typeof replies === 'function' ? replies : replies?.[request.step];
    const fault =
      historyFault(body.messages) ?? (planned === undefined && `the script has no reply ${request.step} to:\n${last}`);
    if (fault) faults.push(`${agent}: ${fault}`);
    const reply = fault ? { status: 400, error: fault } : await resolve(planned, request);
    if (!reply.status) return stream(response, reply, raw);
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify({ error: { message: reply.error ?? 'The provider is down.' } }));
  }

  return { url: await serveProvider(answer, faults), requests, requestsOf };
}

async function resolve(reply, request) {
  if (typeof reply === 'function') return resolve(await reply(request), request);
  if (typeof reply === 'string') return { text: reply };
  if (!Array.isArray(reply)) return reply;
  const parts = await Promise.all(reply.map((part) => resolve(part, request)));
  return Object.assign({}, ...parts, { calls: parts.flatMap((part) => part.calls ?? []) });
}

let callCount = 0;

async function stream(response, { text = '', reasoning, calls = [], until, more = '', finish, usage }, raw) {
  const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  const delta = (fields, reason = null) => send({ choices: [{ index: 0, delta: fields, finish_reason: reason }] });
  const write = (words) => {
    for (const content of words.match(/\s*\S+\s*/g) ?? []) delta({ content });
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  if (reasoning) delta({ reasoning_content: reasoning });
  write(text);
  for (const [index, { tool, args }] of calls.entries()) {
    delta({
      tool_calls: [{ index, id: `call_${++callCount}`, type: 'function', function: { name: tool, arguments: '' } }],
    });
    delta({ tool_calls: [{ index, function: { arguments: typeof args === 'string' ? args : JSON.stringify(args) } }] });
  }
  await until;
  write(more);
  if (finish === null) return response.end();
  delta({}, finish ?? (calls.length > 0 ? 'tool_calls' : 'stop'));
  if (usage !== null) send({ choices: [], usage: usage ?? { prompt_tokens: raw.length >> 2, completion_tokens: 10 } });
  response.end('data: [DONE]\n\n');
}

/** A call that starts a member of the `worker` role. */
export const assign = (task, more) => call('assign', { to: 'worker', task, ...more });

/** A leader that makes these replies in order, and then only acknowledges whatever wakes it. */
export const thenNotes =
  (...replies) =>
  ({ step }) =>
    replies[step] ?? 'Noted.';

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
