import { test } from 'vitest';
import { everything, everythingOverHttp, smallServer } from '../test/features/mcp/support.ts';
import { writeFiles } from '../test/support/folders.ts';
import { times } from '../test/support/model.ts';
import { converse, fetchText, startCaller } from './support/drive.ts';
import { commandCost, tenfold } from './support/tenfold.ts';

const asWorker = { role: 'worker', permissions: 'unrestricted' };

async function startWith(mcpServers) {
  const muster = await startCaller();
  writeFiles(muster.data, { 'mcp.json': JSON.stringify({ mcpServers }) });
  const connectTo = (name) => muster.cost(() => fetchText(muster, `/mcp/${name}/connect`, { method: 'POST' }));
  return Object.assign(muster, { connectTo });
}

test('MCP calls', () =>
  tenfold('characters in an MCP call and its result', 2000, async (length, note) => {
    const servers = { stdio: everything(), http: { url: (await everythingOverHttp()).url } };
    const muster = await startWith(servers);
    const args = { message: 'Some words'.repeat(length / 10) };
    for (const name of Object.keys(servers)) {
      note(`connect over ${name}`, 'HTTP', await muster.connectTo(name));
      const cost = await muster.callCost(`mcp__${name}__echo`, args, { ...asWorker, count: 9 });
      note(`a turn with a call over ${name}`, 'WebSocket', cost);
    }
    await muster.kill('SIGTERM');
    const debug = ['roles', 'debug', 'worker', '--permissions', 'unrestricted', '--tool', 'mcp__http__echo'];
    note('a call over http', 'terminal', await commandCost(muster, [...debug, '--params', JSON.stringify(args)]));
  }));

test('MCP tools', () =>
  tenfold('tools on an MCP server', 12, async (count, note) => {
    const muster = await startWith({ small: smallServer({ more: times(count, (index) => `tool${index}`) }).entry });
    note('connect', 'HTTP', await muster.connectTo('small'));
    note('list', 'HTTP', await muster.cost(() => fetchText(muster, '/mcp'), 5));
    note('a turn with a call', 'WebSocket', await muster.callCost('mcp__small__count', {}, asWorker));
    await muster.restart('SIGTERM');
    const { say } = await converse(muster, asWorker);
    note('the first turn after a restart', 'WebSocket', await muster.cost(() => say('Go')));
  }));
