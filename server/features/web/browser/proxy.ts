// A SOCKS 5 proxy for one profile. Chromium hands it every connection by name, whatever the page wants it for.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, isIPv6, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { Endpoint } from '../endpoints.ts';
import type { Route } from '../policy.ts';

const NO_AUTHENTICATION = Buffer.from([5, 0]);
const CONNECT_BY_NAME = Buffer.from([5, 1, 0, 3]);
const reply = (status: number): Buffer => Buffer.from([5, status, 0, 1, 0, 0, 0, 0, 0, 0]);

/** Each message is a few bytes that Chromium writes at once, and it waits for the answer. */
async function handshake(client: Socket): Promise<Endpoint> {
  await once(client, 'data');
  client.write(NO_AUTHENTICATION);
  const [request] = (await once(client, 'data')) as [Buffer];
  client.pause();
  if (!request.subarray(0, 4).equals(CONNECT_BY_NAME)) throw new Error('Not a request of Chromium’s.');
  const name = request.subarray(5, -2).toString();
  const { hostname } = new URL(`http://${isIPv6(name) ? `[${name}]` : name}`);
  return { hostname, port: request.readUInt16BE(request.length - 2) };
}

export async function startProxy(
  admit: (endpoint: Endpoint) => Promise<Route>,
  onFailure: (endpoint: Endpoint, error: Error) => void,
) {
  const clients = new Map<Socket, Endpoint | undefined>();

  async function serve(client: Socket): Promise<void> {
    const endpoint = await handshake(client);
    clients.set(client, endpoint);
    try {
      const { connection } = await admit(endpoint);
      if (client.destroyed) return;
      const upstream = connect({ ...connection, noDelay: true });
      client.on('close', () => upstream.destroy());
      await once(upstream, 'connect');
      client.write(reply(0));
      pipeline(client, upstream, () => {});
      pipeline(upstream, client, () => {});
    } catch (error) {
      onFailure(endpoint, error as Error);
      client.end(reply(2)).resume();
    }
  }

  const server = createServer({ noDelay: true }, (client) => {
    clients.set(client, undefined);
    client.on('error', () => {}).on('close', () => clients.delete(client));
    serve(client).catch(() => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    /** Ends the connections to these endpoints, so that Chromium must ask for them again. */
    cut(unwanted: (endpoint: Endpoint) => boolean): void {
      for (const [client, endpoint] of clients) if (endpoint && unwanted(endpoint)) client.destroy();
    },
    close(): void {
      server.close();
      for (const client of clients.keys()) client.destroy();
    },
  };
}
