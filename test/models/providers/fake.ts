import { text as readText } from 'node:stream/consumers';
import { expect } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { startMuster } from '../../support/muster.ts';
import { agentOf, serveProvider } from '../../support/provider-server.ts';
import { REFUSALS } from './refusals.ts';
import { encode, HOLD, STREAMS } from './streams.ts';

const MODELS = {
  openai: 'gpt-6-astra',
  azure: 'my-deployment',
  anthropic: 'claude-sonnet-5-5',
  gemini: 'gemini-3-pro-preview',
  deepseek: 'deepseek-v4-pro',
  qwen: 'qwen3-max',
  kimi: 'kimi-k2.5',
  glm: 'glm-5',
  openrouter: 'anthropic/claude-sonnet-4.5',
  groq: 'openai/gpt-oss-120b',
  mistral: 'mistral-small-latest',
  ollama: 'qwen3',
  lmstudio: 'qwen3',
  vllm: 'qwen3',
  llamacpp: 'qwen3',
};
const PATHS = { openai: '/v1/responses', azure: '/v1/responses', anthropic: '/v1/messages' };

/**
 * A server that refuses and streams as `provider` does, and the library's entry for it. `script` gives each agent's
 * replies, as a list or a function of the step and the body: `{ reasoning, text, calls, tokens, hangs }`, or `{ status, error }`.
 * A refusal fails the test, unless it `mayRefuse`.
 */
export async function startFake(provider, script, { mayRefuse = false } = {}) {
  const key = `key-of-${provider}-0123456789`;
  const requests = [];
  const faults = [];
  const requestsOf = (agent) => requests.filter((request) => request.agent === agent);

  async function answer(incoming, response) {
    if (incoming.method === 'GET') return response.end('{"data":[]}');
    const raw = await readText(incoming);
    const body = JSON.parse(raw);
    const agent = agentOf(body, raw);
    const step = requestsOf(agent).length;
    requests.push({ agent, body, raw });
    const replies = script[agent] ?? script['*'];
    const planned = typeof replies === 'function' ? replies(step, raw) : replies?.[step];
    const { authorization, 'anthropic-version': version } = incoming.headers;
    const fault = [
      incoming.url !== (PATHS[provider] ?? '/v1/chat/completions') && `nothing is at ${incoming.url}`,
      authorization !== `Bearer ${key}` && 'the key is wrong',
      provider === 'anthropic' && !version && 'anthropic-version is required',
      version > '2023-06-01' && 'temperature' in body && 'this version of the API has no sampling fields',
      ...REFUSALS[provider].map((rule) => rule(body)),
      !planned && 'the script has no such reply',
    ].find(Boolean);
    if (fault && !mayRefuse) faults.push(`${provider} refused request ${step} of ${agent}: ${fault}`);
    const reply = fault ? { status: 400, error: { message: fault } } : planned;
    if (reply.status)
      return response.writeHead(reply.status, reply.headers).end(JSON.stringify({ error: reply.error }));

    const tokens = { input: raw.length >> 2, cached: raw.length >> 3, output: 10 };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of STREAMS[provider]({ text: '', calls: [], tokens, ...reply }, body)) {
      if (event === HOLD && reply.hangs) return;
      if (event !== HOLD) response.write(encode(event));
    }
    response.end();
  }

  const baseUrl = await serveProvider(answer, faults);
  return { requests, requestsOf, entry: { provider, baseUrl, apiKey: key, model: MODELS[provider] } };
}

/** A real server whose models.json is `library`, written while it runs, and a conversation that has been told `Go`. */
export async function startTeamWith(library, { create, ...options } = {}) {
  const muster = await startMuster(options);
  writeFiles(muster.data, { 'models.json': JSON.stringify({ default: Object.keys(library.models)[0], ...library }) });
  expect((await (await muster.api('/models')).json()).problem).toBeUndefined();
  const team = await muster.create(create);
  await team.send('Go');
  return { muster, team };
}

export const calls = (...pairs) => ({ calls: pairs.map(([tool, args]) => ({ tool, args })) });
export const read = (path) => ['read_file', { path }];
