import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';

/** Serves `answer` until the test ends, and gives the base URL. The test fails if `answer` throws or adds to `faults`. */
export async function serveProvider(answer, faults) {
  const server = createServer((incoming, response) =>
    answer(incoming, response).catch((error) => {
      if (incoming.complete) faults.push(error.stack);
      response.destroy();
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(faults).toEqual([]);
  });
  return `http://127.0.0.1:${server.address().port}/v1`;
}

/** Whose request this is. A summary either has no tools, or is asked for at the end. */
export const agentOf = (body, text) =>
  body.tools && !text.includes('Summarise your history')
    ? (/Your name is (.+?)\. Today/.exec(text)?.[1] ?? 'unnamed')
    : 'summary';
