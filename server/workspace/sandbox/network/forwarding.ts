// Makes the servers in a private network reachable on the host's loopback.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, createServer, type Server } from 'node:net';
import type { ServerList } from '../../../../shared/api/sandbox.ts';
import { keyedMutex } from '../../../platform/keyed-mutex.ts';
import type { Relay } from './relay.ts';
import { splice } from './splice.ts';

/** A row of the kernel's table of sockets whose state is "listening". */
const LISTENING = /^ *\d+: \w+:(\w+) \w+:0000 0A /gm;

export const portOf = (server: Server): number => (server.address() as AddressInfo).port;

export async function listenOnHost(port: number): Promise<Server> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

export async function listeningPorts(pid: number): Promise<number[]> {
  const tables = ['tcp', 'tcp6'].map((name) => readFile(`/proc/${pid}/net/${name}`, 'utf8').catch(() => ''));
  return [...(await Promise.all(tables)).join('').matchAll(LISTENING)].map(([, port]) => Number(`0x${port}`));
}

/** `isMustersPort` tells the ports that Muster itself listens on in there. */
export function createForwarding(relay: Relay, isMustersPort: (port: number) => boolean) {
  const forwards = new Map<number, Server>();
  const withLock = keyedMutex();

  async function forwardOnly(ports: number[]): Promise<ServerList['servers']> {
    for (const [port, server] of forwards) if (!ports.includes(port) && forwards.delete(port)) server.close();
    for (const port of ports) {
      if (forwards.has(port) || isMustersPort(port)) continue;
      const server = await listenOnHost(port).catch(() => listenOnHost(0));
      const connectInside = () => relay.connect('127.0.0.1', port).catch(() => relay.connect('::1', port));
      server.on('connection', (socket) => splice(socket, connectInside()));
      forwards.set(port, server);
    }
    return [...forwards].map(([port, server]) => ({
      port,
      hostPort: portOf(server),
      url: `http://127.0.0.1:${portOf(server)}/`,
    }));
  }

  /** Brings the forwarded ports up to date and lists them. With no command running there are none. */
  return (inUse: () => boolean) => withLock(async () => forwardOnly(inUse() ? await listeningPorts(relay.pid) : []));
}
