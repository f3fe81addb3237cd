// `muster acp` offers the team to an editor as one agent. A session of the Agent Client Protocol is a conversation.
import { realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { Readable, Writable } from 'node:stream';
import {
  type AgentContext,
  agent,
  type McpServer,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import { version } from '../../../package.json';
import type { Options } from '../../app/options.ts';
import { explain } from '../../platform/system-errors.ts';
import { onDemandServer } from '../on-demand-server.ts';
import { withProtocolOutput } from '../protocol-output.ts';
import { stopRequest } from '../stop-request.ts';
import { conversationsIn, listingsIn } from '../terminal/conversations.ts';
import { lentServersOf } from './mcp-servers.ts';
import { Session, type WithClient } from './session.ts';

type AcpOptions = Options & { role?: string; model?: string };

const INTERNAL_ERROR = -32603;

export function acp(options: AcpOptions): Promise<void> {
  return withProtocolOutput(async (output) => {
    const signalled = stopRequest();
    const { withClient, finished } = onDemandServer(options, signalled);
    const sessions = new Map<string, Session>();
    const stream = ndJsonStream(Writable.toWeb(output), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>);
    const connection = createAgent(options, withClient, sessions).connect(stream);
    await Promise.race([connection.closed, signalled]);
    connection.close();
    await Promise.all([...sessions.values()].map((session) => session.close()));
    await finished();
  });
}

/** Editors show an error's message, which the library would replace with "Internal error". */
const withCause =
  <Context, Reply>(handle: (context: Context) => Promise<Reply>) =>
  (context: Context): Promise<Reply> =>
    handle(context).catch((error: unknown) => {
      throw new RequestError(INTERNAL_ERROR, explain(error));
    });

function workspaceAt(cwd: string): string {
  if (!isAbsolute(cwd)) throw new Error(`The folder ${cwd} must be an absolute path.`);
  return realpathSync(cwd);
}

function createAgent({ role, model, permissions }: AcpOptions, withClient: WithClient, sessions: Map<string, Session>) {
  function sessionOf(id: string): Session {
    const session = sessions.get(id);
    if (!session) throw new Error(`The session ${id} is not open. Load it first.`);
    return session;
  }

  async function close(id: string): Promise<void> {
    await sessions.get(id)?.close();
    sessions.delete(id);
  }

  async function open(id: string, editor: AgentContext, asked: { cwd: string; mcpServers: McpServer[] }) {
    await close(id);
    const session = new Session(id, asked.cwd, lentServersOf(asked.mcpServers), editor, withClient);
    const modes = await session.open();
    sessions.set(id, session);
    return { modes };
  }

  return agent({ name: 'muster' })
    .onRequest('initialize', () => ({
      protocolVersion: PROTOCOL_VERSION,
      agentInfo: { name: 'muster', title: 'Muster', version },
      agentCapabilities: {
        loadSession: true,
        mcpCapabilities: { http: true, sse: true },
        promptCapabilities: { image: true, embeddedContext: true },
        sessionCapabilities: { list: {}, close: {} },
      },
    }))
    .onRequest(
      'session/new',
      withCause(async ({ params, client: editor }) => {
        const workspace = workspaceAt(params.cwd);
        return withClient(async (client) => {
          const { conversation } = await client.request('create', { role, model, permissions, workspace });
          return { sessionId: conversation, ...(await open(conversation, editor, params)) };
        });
      }),
    )
    .onRequest(
      'session/load',
      withCause(({ params, client: editor }) =>
        withClient(async (_, address) => {
          const listings = await listingsIn(address, workspaceAt(params.cwd));
          if (!listings.some(({ id }) => id === params.sessionId))
            throw new Error(`There is no conversation ${params.sessionId} in ${params.cwd}.`);
          return open(params.sessionId, editor, params);
        }),
      ),
    )
    .onRequest(
      'session/list',
      withCause(async ({ params: { cwd } }) => {
        const only = cwd ? workspaceAt(cwd) : undefined;
        const listings = await withClient((_, address) => conversationsIn(address, only));
        const sessions = listings.map(({ id, workspace, title, updatedAt }) => ({
          sessionId: id,
          cwd: cwd ?? workspace,
          title,
          updatedAt: new Date(updatedAt).toISOString(),
        }));
        return { sessions };
      }),
    )
    .onRequest(
      'session/prompt',
      withCause(async ({ params }) => ({ stopReason: await sessionOf(params.sessionId).prompt(params.prompt) })),
    )
    .onRequest(
      'session/set_mode',
      withCause(async ({ params }) => sessionOf(params.sessionId).setMode(params.modeId)),
    )
    .onRequest(
      'session/close',
      withCause(({ params }) => close(params.sessionId)),
    )
    .onNotification('session/cancel', ({ params }) => sessions.get(params.sessionId)?.cancel());
}
