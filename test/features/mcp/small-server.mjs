// An MCP server with faults to order. It appends what happens to it to the file LOG, and reads its options from OPTIONS.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const { LOG } = process.env;
const { more = [], waitsFor, crashes, stubborn, inputSchema = { type: 'object' } } = JSON.parse(process.env.OPTIONS);
const log = (line) => appendFileSync(LOG, `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (words) => ({ content: [{ type: 'text', text: words }] });

log(`start ${process.pid}`);
if (crashes) {
  console.error(`The key ${process.env.SHED_KEY} was refused`);
  process.exit(3);
}
if (stubborn) {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
  log(`start ${spawn('sleep', ['100']).pid}`);
}
console.log('Listening.\n{"level": "info"}');

const tools = {
  count: () => text(`Counted by ${process.env.LABEL ?? 'nobody'}`),
  burn: () => text('Burnt'),
  hang: () => new Promise(() => {}),
  die: () => process.exit(7),
  fail: () => ({ ...text('No such shelf'), isError: true }),
  smudge: () => ({ content: [{ type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgoA' }] }),
  grow() {
    tools.sprout = () => text('Sprouted');
    send({ method: 'notifications/tools/list_changed' });
    return text('Grown');
  },
  ...Object.fromEntries(more.map((name) => [name, () => text(`This is ${name}.`)])),
};
const isReadOnly = (name) => name !== 'burn' && !existsSync(`${LOG}.harmful`);
const methods = {
  async initialize({ protocolVersion }) {
    while (waitsFor && !existsSync(waitsFor)) await sleep(20);
    return {
      protocolVersion,
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'small', version: '1' },
    };
  },
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      inputSchema,
      annotations: { readOnlyHint: isReadOnly(name) },
    })),
  }),
  'tools/call': ({ name, arguments: given }) =>
    name === 'count' && inputSchema.properties ? text(JSON.stringify(given)) : tools[name](),
};

createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  log(`${method} ${params?.name ?? ''}`.trim());
  if (id !== undefined) send({ id, result: await methods[method](params) });
});
