// Node's own client: web streams cost several times as much for each token, and undici costs more to load and warm up.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';

export interface Post {
  url: string;
  headers: Record<string, string>;
  body: Buffer;
  /** Closes the socket, before or after the response has begun. */
  signal: AbortSignal;
}

const plain = { request: http.request, pool: new http.Agent({ keepAlive: true }) };
const secure = { request: https.request, pool: new https.Agent({ keepAlive: true }) };

/** Resolves when the response's headers have arrived, whatever its status. */
export function post({ url, headers, body, signal }: Post): Promise<IncomingMessage> {
  const { request, pool } = url.startsWith('https:') ? secure : plain;
  return new Promise((resolve, reject) => {
    const send = (agent: http.Agent | false): void => {
      const outgoing = request(url, { method: 'POST', headers, agent });
      const close = (): void => void outgoing.destroy();
      let answered = false;
      signal.addEventListener('abort', close);
      outgoing.on('response', (response) => {
        answered = true;
        resolve(response);
      });
      outgoing.on('error', (error) => {
        // A server may close an idle socket just as it is reused. The others in the pool are as old, so take a new one.
        if (outgoing.reusedSocket && !answered && !signal.aborted) send(false);
        else reject(error);
      });
      outgoing.end(body);
    };
    signal.throwIfAborted();
    send(pool);
  });
}
