import { once } from 'node:events';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { type WebSocket, WebSocketServer } from 'ws';
import { INPUT_LIMITS } from '../../shared/protocol/limits.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import { SOCKET_PROTOCOL } from '../../shared/protocol/socket-auth.ts';
import { describeError, HTTP_STATUS } from './errors.ts';
import { createRoutes } from './http/routes.ts';
import { createSite, hostInUrl } from './http/site.ts';
import { createQuotas, SocketShares } from './people/quota.ts';
import { Tokens, tokenIn } from './people/tokens.ts';
import type { Services } from './services.ts';
import { serveSocket } from './socket/session.ts';

export interface Listener {
  url: string;
  /** Where a reverse proxy serves it. */
  publicUrl?: string;
  /** How many sockets are open. */
  clients(): number;
  close(): Promise<void>;
}

interface ListenOptions {
  host: string;
  port: number;
  publicUrl?: string;
  token: string;
  clientFolder: string;
}

const HEARTBEAT_MS = 30_000;

export async function listen(
  services: Services,
  { host, port, publicUrl, token, clientFolder }: ListenOptions,
): Promise<Listener> {
  const site = createSite(host, publicUrl);
  const tokens = new Tokens(token, services.store, services.signals, services.dataFolder);
  await tokens.dropRevoked();
  const quotaOf = createQuotas();
  const shares = new SocketShares();
  const routes = createRoutes(services, site, tokens, quotaOf, clientFolder);
  const server = createServer(getRequestListener(routes.fetch));
  const sockets = new WebSocketServer({
    noServer: true,
    // Between the limit and this, a command gets a reply that names the limit. Past it, the socket closes with 1009.
    maxPayload: INPUT_LIMITS.commandBytes * 4,
    handleProtocols: (offered) => offered.has(SOCKET_PROTOCOL) && SOCKET_PROTOCOL,
  });

  const silent = new WeakSet<WebSocket>();
  const heartbeat = setInterval(() => {
    for (const socket of sockets.clients) {
      if (silent.has(socket)) socket.terminate();
      else socket.ping();
      silent.add(socket);
    }
    void tokens.review(); // The store may have failed when a revocation was signalled.
  }, HEARTBEAT_MS).unref();

  async function upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): Promise<void> {
    site.check(request.headers);
    const closed = new AbortController();
    connection.on('close', () => closed.abort());
    let onRevoked = (): void => void connection.destroy();
    const by = await tokens.identify(tokenIn(request.headers), { until: closed.signal, onRevoked: () => onRevoked() });
    if (request.url?.split('?')[0] !== '/ws') throw new Refusal('not_found', 'The WebSocket is at /ws.');
    if (!server.listening) throw new Refusal('disconnected', 'Muster is shutting down.');
    shares.take(by, closed.signal);
    sockets.handleUpgrade(request, connection, head, (socket) => {
      onRevoked = () => {
        socket.close(1008, 'The token was revoked.');
        connection.end(() => connection.destroy()); // Whether or not the client answers.
      };
      socket.on('pong', () => silent.delete(socket));
      serveSocket(socket, services, by, quotaOf(by));
    });
  }

  server.on('upgrade', (request, connection, head) => {
    connection.on('error', () => {});
    upgrade(request, connection, head).catch(async (thrown) => {
      const error = await describeError(thrown, services);
      const status = HTTP_STATUS[error.code];
      const response = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: application/json\r\n\r\n`;
      connection.end(response + JSON.stringify({ error }), () => connection.destroy());
    });
  });

  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? new Error(`Port ${port} is in use. Choose another with --port, or any free one with --port 0.`)
      : error;
  });
  const reachableHost = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return {
    url: `http://${hostInUrl(reachableHost)}:${(server.address() as AddressInfo).port}`,
    publicUrl: site.publicUrl,
    clients: () => sockets.clients.size,
    async close() {
      await setImmediate(); // The last frames leave first.
      clearInterval(heartbeat);
      for (const socket of sockets.clients) socket.close(1001, 'Muster is shutting down.');
      server.close().closeAllConnections();
    },
  };
}
