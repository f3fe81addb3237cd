// Node's own client: web streams cost several times as much for each token, and undici costs more to load and warm up.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { getProxyForUrl } from 'proxy-from-env';

interface Post {
  url: string;
  headers: Record<string, string>;
  /** Joined only to be written, so that no copy of a history outlasts the write. Without one, the request is a GET. */
  body?: Buffer[];
  /** Closes the socket, before or after the response has begun. */
  signal: AbortSignal;
}

interface Route {
  request: typeof http.request;
  pool: http.Agent;
  /** An agent that has no socket yet. */
  fresh(): http.Agent;
}

/** A proxy would take these to mean its own machine. */
const THIS_MACHINE = ['localhost', '127.0.0.1', '[::1]'];
const routes = new Map<string, Route>();

async function findRoute(url: string): Promise<Route> {
  const { protocol, hostname } = new URL(url);
  const { request, Agent } = protocol === 'https:' ? https : http;
  const proxy = THIS_MACHINE.includes(hostname) ? '' : getProxyForUrl(url);
  const tunnels = proxy ? await import('https-proxy-agent') : undefined;
  const agent = (options?: http.AgentOptions): http.Agent =>
    tunnels ? new tunnels.HttpsProxyAgent(proxy, options) : new Agent(options);
  const route = { request, pool: agent({ keepAlive: true }), fresh: agent };
  if (!routes.has(url)) routes.set(url, route);
  return routes.get(url) ?? route;
}

/** Resolves when the response's headers have arrived, whatever its status. */
export async function post({ url, headers, body, signal }: Post): Promise<IncomingMessage> {
  const { request, pool, fresh } = routes.get(url) ?? (await findRoute(url));
  return new Promise((resolve, reject) => {
    const send = (agent: http.Agent): void => {
      const outgoing = request(url, { method: body ? 'POST' : 'GET', headers, agent });
      const close = (): void => void outgoing.destroy();
      let answered = false;
      signal.addEventListener('abort', close);
      outgoing.on('response', (response) => {
        answered = true;
        resolve(response);
      });
      outgoing.on('error', (error) => {
        // A server may close an idle socket just as it is reused. The others in the pool are as old, so take a new one.
        if (outgoing.reusedSocket && !answered && !signal.aborted) send(fresh());
        else reject(error);
      });
      outgoing.end(body && Buffer.concat(body));
    };
    signal.throwIfAborted();
    send(pool);
  });
}
