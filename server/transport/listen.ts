import { once } from 'node:events';
import { createServer, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { type WebSocket, WebSocketServer } from 'ws';
import { INPUT_LIMITS } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';
import { SOCKET_PROTOCOL } from '../../shared/socket-auth.ts';
import { createAccess, hostInUrl } from './access.ts';
import { describeError, HTTP_STATUS } from './errors.ts';
import { createRoutes } from './routes.ts';
import type { Services } from './services.ts';
import { serveSocket } from './session.ts';

export interface Listener {
  url: string;
  /** How many sockets are open. */
  clients(): number;
  close(): Promise<void>;
}

interface ListenOptions {
  host: string;
  port: number;
  token: string;
  clientFolder: string;
}

const HEARTBEAT_MS = 30_000;

export async function listen(
  services: Services,
  { host, port, token, clientFolder }: ListenOptions,
): Promise<Listener> {
  const access = createAccess(token, host);
  const routes = createRoutes(services, access, clientFolder);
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
  }, HEARTBEAT_MS).unref();

  server.on('upgrade', (request, connection, head) => {
    try {
      access.checkSite(request.headers);
      access.checkToken(request.headers);
      if (request.url?.split('?')[0] !== '/ws') throw new Refusal('not_found', 'The WebSocket is at /ws.');
      if (sockets.clients.size >= INPUT_LIMITS.sockets)
        throw new Refusal('rate_limited', `Muster is at its limit of ${INPUT_LIMITS.sockets} sockets.`);
      sockets.handleUpgrade(request, connection, head, (socket) => {
        socket.on('pong', () => silent.delete(socket));
        serveSocket(socket, services);
      });
    } catch (thrown) {
      const error = describeError(thrown, services.redact);
      const status = HTTP_STATUS[error.code];
      const response = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: application/json\r\n\r\n`;
      connection.on('error', () => {}).end(response + JSON.stringify({ error }), () => connection.destroy());
    }
  });

  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? new Error(`Port ${port} is in use. Choose another with --port, or any free one with --port 0.`)
      : error;
  });
  const reachableHost = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return {
    url: `http://${hostInUrl(reachableHost)}:${(server.address() as AddressInfo).port}`,
    clients: () => sockets.clients.size,
    async close() {
      await setImmediate(); // The last frames leave first.
      clearInterval(heartbeat);
      for (const socket of sockets.clients) socket.close(1001, 'Muster is shutting down.');
      server.close().closeAllConnections();
    },
  };
}
