// Offers a member's tools to its agent over MCP. Each process has a port and a password of its own, which lead only to it.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import type { McpServer } from '@agentclientprotocol/sdk';
import { type CallToolResult, Server, type Tool } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { version } from '../../../package.json';
import { toolSchema, withOwnNames } from '../../models/request/tool-schema.ts';
import { log } from '../../platform/log.ts';
import { program } from '../../platform/processes/programs.ts';
import type { ToolSpec } from '../../team/tool.ts';
import { listenOnHost, portOf } from '../../workspace/sandbox/network/forwarding.ts';

/** Not `muster`, which is what a user may have called `muster mcp` in the agent's own settings. */
export const SERVER_NAME = 'team';

/** Every agent can start a stdio server. This one only joins its streams to the port. */
const BRIDGE =
  'exec 3<>"/dev/tcp/127.0.0.1/$TEAM_PORT" || exit; printf %s "$TEAM_PASSWORD" >&3; cat <&3 & cat >&3; kill $!';

export type CallTool = (tool: string, args: string, signal: AbortSignal) => Promise<CallToolResult>;

export async function startTeamServer(tools: readonly ToolSpec[], call: CallTool) {
  const password = Buffer.from(randomBytes(24).toString('hex'));
  const sockets = new Set<Socket>();

  function serve(socket: Socket): Promise<void> {
    const server = new Server({ name: SERVER_NAME, version }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({
      tools: tools.map((tool) => ({
        name: tool.name,
        description: tool.description,
        inputSchema: toolSchema(tool, { schemas: 'plain', omitKeywords: [] }) as Tool['inputSchema'],
      })),
    }));
    server.setRequestHandler('tools/call', ({ params: { name, arguments: args = {} } }, { mcpReq }) => {
      const schema = tools.find((tool) => tool.name === name)?.jsonSchema;
      return call(name, JSON.stringify(schema ? withOwnNames(schema, args) : args), mcpReq.signal);
    });
    socket.on('close', () => void server.close());
    return server.connect(new StdioServerTransport(socket, socket));
  }

  function admit(socket: Socket): void {
    const given: Buffer | null = socket.read(password.length);
    if (!given) socket.once('readable', () => admit(socket));
    else if (given.length === password.length && timingSafeEqual(given, password)) serve(socket).catch(log.error);
    else socket.destroy();
  }

  const listener = (await listenOnHost(0)).on('connection', (socket) => {
    sockets.add(socket.setNoDelay());
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    admit(socket);
  });
  const env = { TEAM_PORT: `${portOf(listener)}`, TEAM_PASSWORD: `${password}`, PATH: '/usr/bin:/bin' };
  return {
    host: `127.0.0.1:${portOf(listener)}`,
    /** For `session/new`. */
    entry: {
      name: SERVER_NAME,
      command: program('bash'),
      args: ['--norc', '-c', BRIDGE],
      env: Object.entries(env).map(([name, value]) => ({ name, value })),
    } satisfies McpServer,
    close(): void {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
