// The only way out of the sandbox. Each command has its own password, so an approval serves that command alone.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { connect, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../../shared/util/text.ts';
import type { ToolContext } from '../../../team/tool.ts';
import { looksPrivate, resolveHost } from '../../permissions/addresses.ts';
import { matchesHost } from '../../permissions/patterns.ts';
import { splice } from './splice.ts';

export interface Client extends Pick<ToolContext, 'consent'> {
  /** Tells the agent why a connection failed, since few programs show a proxy's words. */
  note(text: string): void;
}

const CHALLENGE = 'Basic realm="Muster"';

/** Through a proxy, pnpm connects anew for each package. A name server may drop so many queries, and each then waits seconds. */
function cachedLookups(): typeof resolveHost {
  const cache = new LRUCache({ max: 1000, ttl: 30_000, fetchMethod: resolveHost });
  return (hostname) => cache.forceFetch(hostname);
}

/** How to connect to `url`, if the command may. A name is looked up only once it is allowed, as a query can carry data. */
async function admit(
  { hostname, port }: URL,
  hosts: readonly string[],
  { consent }: Client,
  lookUp: typeof resolveHost,
) {
  const target = ['', '80', '443'].includes(port) ? hostname : `${hostname}:${port}`;
  const entries = hosts.filter((entry) => matchesHost(entry, target));
  if (entries.length === 0 && !looksPrivate(hostname)) await consent({ kind: 'host', target });
  const { isPrivate, connection } = await lookUp(hostname);
  // Whoever lists a name in full knows where it leads, such as to a company's mirror.
  const isListedInFull = entries.some((entry) => !entry.startsWith('*'));
  if (!isListedInFull && isPrivate) await consent({ kind: 'private-host', target });
  return connection;
}

/** `loginOf` finds the login for a connection that bears none. */
export function createProxy(hosts: () => readonly string[], loginOf?: (socket: Socket) => string | undefined) {
  const lookUp = cachedLookups();
  const clients = new Map<string, Client & { sockets: Set<Socket> }>();

  function clientOf({ headers, socket }: IncomingMessage) {
    headers['proxy-authorization'] ??= `Basic ${btoa(loginOf?.(socket) ?? '')}`;
    return clients.get(headers['proxy-authorization'].slice('Basic '.length));
  }

  async function open(incoming: IncomingMessage, address: string, usualPort: number): Promise<Socket> {
    const client = clientOf(incoming);
    const url = new URL(address);
    try {
      const connection = await admit(url, hosts(), client as Client, lookUp);
      if (!client || clientOf(incoming) !== client) throw new Error('The command has ended.');
      const socket = connect({ ...connection, port: Number(url.port || usualPort) });
      client.sockets.add(socket.on('close', () => client.sockets.delete(socket)));
      await once(socket, 'connect');
      return socket;
    } catch (error) {
      clientOf(incoming)?.note(`No connection to ${url.host}: ${messageOf(error)}`);
      throw error;
    }
  }

  async function forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!clientOf(incoming)) return void response.writeHead(407, { 'proxy-authenticate': CHALLENGE }).end();
    const { protocol, host, pathname, search } = new URL(incoming.url ?? '');
    if (protocol !== 'http:') throw new Error('Use CONNECT for anything but http.');
    const socket = await open(incoming, `http://${host}`, 80);
    const { 'proxy-authorization': _password, 'proxy-connection': _connection, ...rest } = incoming.headers;
    const headers = { ...rest, host, connection: 'close' };
    const onward = request({
      createConnection: () => socket,
      method: incoming.method,
      path: pathname + search,
      headers,
    });
    onward.on('error', () => response.destroy());
    response.on('close', () => socket.destroy());
    incoming.pipe(onward);
    const [reply] = (await once(onward, 'response')) as [IncomingMessage];
    pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.rawHeaders), () => {});
  }

  async function tunnel(incoming: IncomingMessage, incomingSide: Duplex, head: Buffer): Promise<void> {
    incomingSide.on('error', () => {});
    if (!clientOf(incoming)) {
      incomingSide.end(`HTTP/1.1 407 Unknown\r\nproxy-authenticate: ${CHALLENGE}\r\nconnection: close\r\n\r\n`);
      return;
    }
    const outgoingSide = await open(incoming, `https://${incoming.url}`, 443);
    incomingSide.write('HTTP/1.1 200 OK\r\n\r\n');
    outgoingSide.write(head);
    await splice(incomingSide, Promise.resolve(outgoingSide));
  }

  const server = createServer({ requestTimeout: 0 }, (incoming, response) => {
    forward(incoming, response).catch((error: unknown) =>
      response.headersSent ? response.destroy() : response.writeHead(403).end(`${messageOf(error)}\n`),
    );
  }).on('connect', (incoming, incomingSide, head) => {
    tunnel(incoming, incomingSide, head).catch(() => incomingSide.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  });

  return {
    accept: (socket: Socket): void => void server.emit('connection', socket),

    /** Lets a command in until `leave`. */
    register(client: Client) {
      const login = `muster:${randomBytes(12).toString('hex')}`;
      const sockets = new Set<Socket>();
      clients.set(btoa(login), { ...client, sockets });
      function leave(): void {
        clients.delete(btoa(login));
        for (const socket of sockets) socket.destroy(new Error('The command has ended.'));
      }
      return { login, leave };
    },
  };
}
