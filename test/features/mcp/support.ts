import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { startMuster } from '../../support/muster.ts';

const require = createRequire(import.meta.url);
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const EVERYTHING = beside('../../../node_modules/@modelcontextprotocol/server-everything/dist/index.js');
const FILESYSTEM = require.resolve('@modelcontextprotocol/server-filesystem/dist/index.js');

export const everything = (more) => ({ command: process.execPath, args: [EVERYTHING, 'stdio'], ...more });

export const filesystem = (...folders) => ({ command: process.execPath, args: [FILESYSTEM, ...folders] });

/** `transport` is `streamableHttp`, or the older `sse`. */
export async function everythingOverHttp(port = 0, transport = 'streamableHttp') {
  const args = ['--import', beside('on-loopback.mjs'), EVERYTHING, transport];
  const child = spawn(process.execPath, args, {
    env: { PORT: String(port) },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const ended = once(child, 'exit');
  const stop = () => child.kill('SIGKILL') && ended;
  onTestFinished(stop);
  const [bound] = await once(child, 'message');
  return { port: bound, url: `http://127.0.0.1:${bound}/${transport === 'sse' ? 'sse' : 'mcp'}`, stop };
}

/** The entry of a small-server.mjs, and what it has logged. */
export function smallServer(options = {}, env = {}) {
  const LOG = join(tempFolder(), 'log');
  const log = () => (existsSync(LOG) ? readFileSync(LOG, 'utf8').trim().split('\n') : []);
  return {
    entry: {
      command: process.execPath,
      args: [beside('small-server.mjs')],
      env: { LOG, OPTIONS: JSON.stringify(options), ...env },
    },
    log,
    pids: () => log().flatMap((line) => /^start (\d+)/.exec(line)?.slice(1).map(Number) ?? []),
    stopBeingReadOnly: () => writeFileSync(`${LOG}.harmful`, ''),
  };
}

/** The entry of a given-server.mjs. Each of `tools` is listed as it is, and a call of it does what its other fields say. */
export const givenServer = (tools, more = {}) => ({
  command: process.execPath,
  args: [beside('given-server.mjs')],
  env: { GIVEN: JSON.stringify({ tools, ...more }) },
});

export const readOnly = (name, more) => ({
  name,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
  ...more,
});

/** A server whose user has these MCP servers. In each conversation that `run` starts, the model makes the given calls. */
export async function startWith(servers, options = {}) {
  let replies = [];
  const script = { '*': () => replies.shift() ?? 'Done.' };
  const muster = await startMuster({ script, ...options });
  const file = join(muster.data, 'mcp.json');
  const configure = (next) =>
    writeFileSync(file, typeof next === 'string' ? next : JSON.stringify({ mcpServers: next }));
  if (servers) configure(servers);

  const json = async (method, path, body) =>
    (await muster.api(path, { method, body: body && JSON.stringify(body) })).json();

  async function begin(calls, fields) {
    replies = [...calls];
    const team = await muster.create({ role: 'worker', ...fields });
    await team.send('Go');
    return team;
  }

  return Object.assign(muster, {
    file,
    configure,
    json,
    begin,
    list: () => json('GET', '/mcp'),
    /** Also makes the tools known, so that no test depends on how fast a server starts. */
    connectTo: (name) => json('POST', `/mcp/${encodeURIComponent(name)}/connect`),
    async run(calls = [], fields = {}) {
      const team = await begin(calls, fields);
      await team.reaches('idle');
      const { tools, body, text } = muster.model.requests.at(-1);
      return {
        team,
        body,
        text,
        tools: tools.filter((name) => name.startsWith('mcp__')),
        results: body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
      };
    },
  });
}
