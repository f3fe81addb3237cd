import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { InWorkspace } from '../../../shared/api/conversations.ts';
import {
  LentServers,
  McpEntry,
  McpList,
  type McpServer,
  SignInEnd,
  SignInPage,
  SignInStart,
  WhichServer,
} from '../../../shared/api/mcp.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { bodyOf, forOwners } from '../../platform/route.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { removeServer, saveServer } from './config/edit.ts';
import { describe } from './describe.ts';
import { type Registry, type Server, serversOf, type View } from './registry.ts';
import type { Account } from './sign-in/account.ts';

const WHY_INACTIVE: Partial<Record<McpServer['state'], string>> = {
  'needs-trust': 'It belongs to a workspace that you have not trusted.',
  disabled: 'It is turned off.',
};

export function mcpRoutes(host: Host, registry: Registry): Hono {
  const viewOf = (c: Context): View => registry.viewOf(host.workspaceAt(c.req.query('workspace')));
  const list = (c: Context) => c.json(describe(viewOf(c), host.secrets()));
  const query = InWorkspace;
  const ofServer = { query: WhichServer };
  const routes = new Hono();

  /** Refuses one that may not be contacted. */
  function serverOf(c: Context): Server {
    const withName = serversOf(viewOf(c), c.req.query('role')).filter(({ name }) => name === c.req.param('name'));
    const server = withName.find(({ connection }) => connection) ?? withName[0];
    if (!server) throw new Refusal('not_found', 'There is no such MCP server.');
    const reason = server.inactive && WHY_INACTIVE[server.inactive];
    if (reason) throw new Refusal('conflict', `${server.name} was not started. ${reason}`);
    return server;
  }

  function accountOf(c: Context): Account {
    const { name, connection, error } = serverOf(c);
    if (connection?.target.account) return connection.target.account;
    throw new Refusal('conflict', `${name} has no sign-in: ${error ?? 'it is a program, or has a key of its own'}.`);
  }

  /** The sessions at an account's address belong to whoever was signed in before. */
  function endSessionsOf({ file }: Account): void {
    for (const connection of registry.connections()) if (connection.target.account?.file === file) connection.stop();
  }

  async function refuseSignIn(error: unknown): Promise<never> {
    const { faultOf } = await import('./connection/faults.ts');
    throw new Refusal('conflict', `The sign-in failed. ${clip(redact(faultOf(error), host.secrets()), 800)}`);
  }

  routes.get('/mcp', forOwners("A workspace's MCP servers", McpList, { query }), list);

  const saving = forOwners("Add or change one in the data folder's mcp.json", McpList, { query, body: McpEntry });
  routes.put('/mcp/:name', saving, async (c) => {
    const entry = await bodyOf(c, McpEntry);
    // Refuses a wrong workspace before anything changes, and gathers the secrets that the page was not shown.
    viewOf(c);
    saveServer(registry.userFile, c.req.param('name'), entry, host.secrets());
    return list(c);
  });

  routes.delete('/mcp/:name', forOwners('Remove one from that file', McpList, { query }), (c) => {
    const removed = viewOf(c).servers.find(({ source, name }) => source === 'user' && name === c.req.param('name'));
    const account = removed?.connection?.target.account;
    removeServer(registry.userFile, c.req.param('name'));
    const remaining = list(c);
    const isStillUsed = registry.connections().some(({ target }) => target.account?.file === account?.file);
    if (!isStillUsed) account?.forget();
    return remaining;
  });

  const connecting = forOwners('Start or restart one, and wait until it connects or fails', McpList, ofServer);
  routes.post('/mcp/:name/connect', connecting, async (c) => {
    const { connection } = serverOf(c);
    connection?.stop();
    // The list says how it went.
    await connection?.connect().catch(() => {});
    return list(c);
  });

  const beginning = forOwners('Begin an OAuth sign-in to one', SignInPage, { ...ofServer, body: SignInStart });
  routes.post('/mcp/:name/sign-in', beginning, async (c) => {
    const { redirectUrl } = await bodyOf(c, SignInStart);
    const account = accountOf(c);
    const { beginSignIn } = await import('./sign-in/oauth.ts');
    return c.json({ url: await beginSignIn(account, redirectUrl).catch(refuseSignIn) });
  });

  const finishing = forOwners('Finish a sign-in, and connect', McpList, { query, body: SignInEnd });
  routes.post('/mcp/sign-in', finishing, async (c) => {
    const returned = new URLSearchParams((await bodyOf(c, SignInEnd)).query);
    const { finishSignIn } = await import('./sign-in/oauth.ts');
    for (const { connection } of viewOf(c).servers) {
      const account = connection?.target.account;
      const attempt = account?.read().attempt;
      if (!account || attempt?.state !== returned.get('state')) continue;
      await finishSignIn(account, attempt, returned).catch(refuseSignIn);
      endSessionsOf(account);
      await connection.connect().catch(() => {});
      return list(c);
    }
    throw new Refusal('not_found', 'This sign-in is over, or was not begun here. Sign in again.');
  });

  routes.delete('/mcp/:name/sign-in', forOwners('Forget its sign-in', McpList, ofServer), (c) => {
    const account = accountOf(c);
    account.forget();
    endSessionsOf(account);
    return list(c);
  });

  const lending = forOwners('Lend a conversation more servers, until it has come to rest', z.object({}), {
    body: LentServers,
  });
  routes.post('/conversations/:id/mcp', lending, async (c) => {
    const { servers } = await bodyOf(c, LentServers);
    const conversation = c.req.param('id');
    registry.lend(conversation, (await host.stateOf(conversation)).workspace, servers);
    return c.json({});
  });

  return routes;
}
