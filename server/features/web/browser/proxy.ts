// A SOCKS 5 proxy for one profile. Chromium hands it every connection by name, whatever the page wants it for.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, isIPv6, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { Place } from '../places.ts';
import type { Route } from '../rules.ts';

export interface Proxy {
  port: number;
  /** Ends the connections to these places, so that Chromium must ask for them again. */
  cut(unwanted: (place: Place) => boolean): void;
  close(): void;
}

const NO_AUTHENTICATION = Buffer.from([5, 0]);
const CONNECT_BY_NAME = Buffer.from([5, 1, 0, 3]);
const reply = (status: number): Buffer => Buffer.from([5, status, 0, 1, 0, 0, 0, 0, 0, 0]);

/** Each message is a few bytes that Chromium writes at once, and it waits for the answer. */
async function handshake(client: Socket): Promise<Place> {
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
  admit: (place: Place) => Promise<Route>,
  onFailure: (place: Place, error: unknown) => void,
): Promise<Proxy> {
  const clients = new Map<Socket, Place | undefined>();

  async function serve(client: Socket): Promise<void> {
    const place = await handshake(client);
    clients.set(client, place);
    try {
      const { connection } = await admit(place);
      if (client.destroyed) return;
      const upstream = connect({ ...connection, noDelay: true });
      client.on('close', () => upstream.destroy());
      await once(upstream, 'connect');
      client.write(reply(0));
      pipeline(client, upstream, () => {});
      pipeline(upstream, client, () => {});
    } catch (error) {
      onFailure(place, error);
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
    cut(unwanted) {
      for (const [client, place] of clients) if (place && unwanted(place)) client.destroy();
    },
    close() {
      server.close();
      for (const client of clients.keys()) client.destroy();
    },
  };
}
