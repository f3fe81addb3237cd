import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';

/** Keeps what is posted to it. `statusOf` answers the post with that number, and hangs by giving nothing. */
export async function startReceiver(statusOf = () => 200) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const status = statusOf(posts.push({ path: request.url, headers: request.headers, body: await text(request) }));
    if (status) response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}/secret-topic`,
    posts,
    /** Waits for the post with this number. */
    post: (number) => vi.waitUntil(() => posts[number - 1], { timeout: 80_000 }),
  };
}

/** Starts a conversation that nobody watches. */
export const startJob = async (muster, fields, query = '') =>
  (await muster.api(`/conversations${query}`, { method: 'POST', body: JSON.stringify(fields) })).json();
