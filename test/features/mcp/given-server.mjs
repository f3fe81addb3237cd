// An MCP server that says what GIVEN holds, however odd. A call of a tool reports progress `reports` times, a tenth of a
// second apart, then `asks` the user and returns the answer, or returns `result`, or else its own arguments. One that
// `postpones` a question returns at once, and the next call of any tool asks it.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const { tools, instructions } = JSON.parse(process.env.GIVEN);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const asText = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const waiting = new Map();
let postponed;

const ask = (params) =>
  new Promise((resolve) => {
    const id = `ask-${waiting.size}`;
    waiting.set(id, resolve);
    send({ id, method: 'elicitation/create', params });
  });

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'given', version: '1' },
    instructions,
  }),
  'tools/list': () => ({ tools }),
  async 'tools/call'({ name, arguments: given, _meta }) {
    const { reports = 0, asks = postponed, postpones, result } = tools.find((tool) => tool?.name === name);
    postponed = postpones;
    for (let progress = 1; progress <= reports; progress++) {
      await sleep(100);
      send({ method: 'notifications/progress', params: { progressToken: _meta.progressToken, progress } });
    }
    return asks ? asText(await ask(asks)) : (result ?? asText({ given, words: process.argv.slice(2) }));
  },
};

createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  if (!method) waiting.get(id)(result ?? error);
  else if (id !== undefined) send({ id, result: await methods[method](params) });
});
