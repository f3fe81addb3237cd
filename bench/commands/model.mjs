// A scripted model for Muster and for Codex. It times each call of a command, until that agent's next request.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** Each format gives an agent's tool results so far, a call of its shell tool, and the events of a reply. */
const CHAT = {
  resultsIn: ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
  shell: (command) => ({ name: 'run_command', arguments: JSON.stringify({ command }) }),
  events(calls, id) {
    const tool_calls = calls.map((call, index) => ({ index, id: `${id}_${index}`, type: 'function', function: call }));
    const [delta, finish_reason] = calls.length > 0 ? [{ tool_calls }, 'tool_calls'] : [{ content: 'Done.' }, 'stop'];
    return [{ choices: [{ index: 0, delta, finish_reason }], usage: { prompt_tokens: 100, completion_tokens: 5 } }];
  },
};

const RESPONSES = {
  resultsIn: ({ input }) => input.filter(({ type }) => type === 'function_call_output').map(({ output }) => output),
  shell: (cmd) => ({ name: 'exec_command', arguments: JSON.stringify({ cmd }) }),
  events([call], id) {
    const item = call
      ? { type: 'function_call', id, call_id: id, ...call }
      : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage: { input_tokens: 9, output_tokens: 1, total_tokens: 10 } } },
    ];
  },
};

/** With `members`, the leader only hands out the work. `timings` has a list for each agent that ran commands. */
export async function startModel({ commands, members = 0, thinkingMs = 0 }) {
  const [timings, calledAt, failures] = [new Map(), new Map(), []];
  let replies = 0;

  function callsFor(format, agent, step) {
    if (members > 0 && !agent) {
      const task = (number) => JSON.stringify({ to: 'worker', task: `Write [file ${number}]`, wait: true });
      return Array.from({ length: step === 0 ? members : 0 }, (_, index) => ({
        name: 'assign',
        arguments: task(index),
      }));
    }
    return step < commands ? [format.shell(`echo ${step + 1} > out${agent}.txt`)] : [];
  }

  const server = createServer(async (request, response) => {
    const arrivedAt = performance.now();
    if (request.method !== 'POST') return response.writeHead(404).end();
    const body = await json(request);
    const format = body.messages ? CHAT : RESPONSES;
    const results = body.tools?.length > 0 ? format.resultsIn(body) : undefined;
    const task = body.messages?.find(({ role }) => role === 'user');
    const agent = /\[file (\d)\]/.exec(JSON.stringify(task ?? ''))?.[1] ?? '';
    if (results && calledAt.has(agent)) {
      timings.set(agent, [...(timings.get(agent) ?? []), arrivedAt - calledAt.get(agent)]);
      calledAt.delete(agent);
      if (!/code 0/.test(results.at(-1))) failures.push(results.at(-1));
    }
    if (results && thinkingMs > 0) await sleep(thinkingMs);
    const calls = results ? callsFor(format, agent, results.length) : [];
    const events = format.events(calls, `call_${++replies}`).map((event) => `data: ${JSON.stringify(event)}\n\n`);
    if (calls.length > 0 && calls[0].name !== 'assign') calledAt.set(agent, performance.now());
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.join('') + (format === CHAT ? 'data: [DONE]\n\n' : ''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/v1`, timings, failures };
}
