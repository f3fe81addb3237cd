// A scripted model in the four APIs that the vendors' agents speak.
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { encode, generateContent, HOLD, STREAMS } from '../models/providers/streams.ts';
import { serveProvider } from '../support/provider-server.ts';

const APIS = {
  '/messages': STREAMS.anthropic,
  '/responses': STREAMS.openai,
  '/completions': STREAMS.llamacpp,
  ':streamGenerateContent': generateContent,
};
const TOKENS = { input: 1000, cached: 0, output: 10 };

/**
 * `reply` answers each request that offers `tool` with `{ reasoning, text, calls, hangs }`, or `{ status, error }`.
 * With `trickle`, the text begins with that many chunks of one word.
 * Agents also make others, such as for a title. A request is `{ step, headers, body, raw, closed }`, where `closed`
 * gives the time at which its connection ended.
 */
export async function startVendorModel(tool, reply) {
  const requests = [];

  async function answer(incoming, response) {
    const { url, headers } = incoming;
    const stream = Object.entries(APIS).find(([ending]) => url.split('?')[0].endsWith(ending))?.[1];
    if (!stream || incoming.method !== 'POST') return response.writeHead(404).end();
    const raw = await readText(incoming);
    const body = JSON.parse(raw);
    const closed = new Promise((resolve) => response.on('close', () => resolve(performance.now())));
    const request = { step: requests.length, url, headers, body, raw, closed };
    const isWork = JSON.stringify(body.tools ?? []).includes(`"${tool}"`);
    if (isWork) requests.push(request);
    const planned = isWork ? await reply(request) : { text: 'A title' };
    if (planned.status) {
      response.writeHead(planned.status, { 'content-type': 'application/json', ...planned.headers });
      return response.end(JSON.stringify({ error: planned.error }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of stream({ text: '', calls: [], tokens: TOKENS, ...planned }, body)) {
      if (event === HOLD && planned.hangs) return;
      if (event === HOLD) continue;
      const chunk = encode(event);
      response.write(chunk);
      const firstWord = planned.trickle && `"${planned.text.slice(0, 3)}"`;
      // Each differs, since Gemini stops a reply that repeats itself.
      for (let count = 1; firstWord && chunk.includes(firstWord) && count < planned.trickle; count++) {
        await sleep(1);
        response.write(chunk.replace(firstWord, `" ${count}"`));
      }
    }
    response.end();
  }

  return { origin: new URL(await serveProvider(answer, [])).origin, requests };
}
