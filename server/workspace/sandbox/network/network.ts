// The network that one conversation's commands share.
import { connect, type Server } from 'node:net';
import { createForwarding, listenOnHost, portOf } from './forwarding.ts';
import { type Client, createProxy } from './proxy.ts';
import { proxyVariables } from './proxy-variables.ts';
import { startRelay } from './relay.ts';
import { loginOfOwner } from './socket-owner.ts';
import { splice } from './splice.ts';

const SCAN_MS = 1000;

/** The listed hosts that are on the host's loopback, by port. */
function loopbackHosts(hosts: readonly string[]): Map<number, string> {
  const found = hosts.map((entry) => /^(localhost|127\.0\.0\.1):(\d+)$/.exec(entry));
  return new Map(found.flatMap((match) => (match ? [[Number(match[2]), match[1] as string]] : [])));
}

export type Network = Awaited<ReturnType<typeof startNetwork>>;

/**
 * With `bwrap` it is a private network, and otherwise only a proxy on the host's loopback. `onEnd` runs if it dies.
 * With `forwards`, the host can reach the servers in it.
 */
export async function startNetwork(
  bwrap: string | undefined,
  hosts: () => readonly string[],
  onEnd: () => void,
  { forwards = true } = {},
) {
  const relay = bwrap ? await startRelay(bwrap, onEnd) : undefined;
  const proxy = createProxy(
    hosts,
    ({ remotePort = 0, localPort = 0 }) => relay && loginOfOwner(relay.pid, remotePort, localPort),
  );
  const proxyListener = (await (relay?.listen ?? listenOnHost)(0)).on('connection', proxy.accept);
  const proxyPort = portOf(proxyListener);
  const bridges = new Map<number, Promise<Server | undefined>>();
  const isMustersPort = (port: number): boolean => port === proxyPort || bridges.has(port);
  const refresh = relay && forwards ? createForwarding(relay, isMustersPort) : undefined;
  let commands = 0;
  let scan: NodeJS.Timeout | undefined;
  const servers = async () => (await refresh?.(() => commands > 0)) ?? [];
  const rescan = () => void servers().catch(() => {});

  /** A listed port of the host's loopback gets the same port in here. */
  async function bridge(port: number): Promise<Server | undefined> {
    const server = await relay?.listen(port).catch(() => void bridges.delete(port));
    return server?.on('connection', (socket) => {
      const host = loopbackHosts(hosts()).get(port);
      if (host) void splice(socket, Promise.resolve(connect(port, host)));
      else socket.destroy();
    });
  }

  return {
    /** The process whose namespaces a command enters. */
    pid: relay?.pid,
    servers,

    /** Lets a command use the network until it calls `leave`. `ports` are the ones that reach the host. */
    async join(client: Client) {
      const listed = [...loopbackHosts(hosts()).keys()].filter((port) => port < 65536);
      for (const port of listed) if (!bridges.has(port)) bridges.set(port, bridge(port));
      await Promise.all(bridges.values());
      const { login, leave } = proxy.register(client);
      if (commands++ === 0) scan = setInterval(rescan, SCAN_MS);
      return {
        environment: proxyVariables(proxyPort, login),
        ports: [proxyPort, ...listed],
        leave(): void {
          leave();
          if (--commands > 0) return;
          clearInterval(scan);
          rescan();
        },
      };
    },

    stop(): void {
      clearInterval(scan);
      proxyListener.close();
      for (const bridged of bridges.values()) void bridged.then((server) => server?.close());
      relay?.stop();
    },
  };
}
