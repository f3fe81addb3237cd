import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { createModels } from '../../server/models/models.ts';
import { tempFolder } from '../support/folders.ts';

export const KEY = 'sk-test-0123456789abcdef';
export const HELLO = { system: 'Be brief.', messages: [{ role: 'user', text: 'Hello' }], tools: [] };

export const sse = (...chunks) => chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('');
export const delta = (fields) => ({ choices: [{ delta: fields }] });
export const finish = (reason = 'stop') => ({ choices: [{ delta: {}, finish_reason: reason }] });
export const DONE = 'data: [DONE]\n\n';

export const open = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });
/** A handler that sends `chunks` as one whole stream. */
export const streaming =
  (...chunks) =>
  (response) =>
    open(response).end(sse(...chunks) + DONE);

export const modelsFor = (baseUrl, env = {}) =>
  createModels({
    dataFolder: tempFolder(),
    env: { OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: KEY, MUSTER_MODEL: 'small', ...env },
  });

/** A real HTTP server that answers each request with `handle(response, request)`, and a model that calls it. */
export async function startProvider(handle, env = {}) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { url, headers, socket } = incoming;
    const text = Buffer.concat(await incoming.toArray()).toString();
    const request = { url, headers, socket, text, body: text && JSON.parse(text) };
    requests.push(request);
    handle(response, request);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  return { baseUrl, requests, server, model: modelsFor(baseUrl, env).choose([], 'leader') };
}

/** Makes one attempt, and gives the reply with what was streamed on each channel. */
export async function ask(model, request = HELLO) {
  const streamed = { text: '', reasoning: '', tool: '' };
  const onDelta = (channel, text) => {
    streamed[channel] += text;
  };
  return { ...(await model.stream(request, onDelta, new AbortController().signal)), ...streamed };
}

export const replyTo = async (...chunks) => ask((await startProvider(streaming(...chunks))).model);

export const failureOf = (model, request = HELLO) =>
  ask(model, request).then(
    (reply) => Promise.reject(new Error(`Expected a failure, and got ${JSON.stringify(reply)}`)),
    (error) => error,
  );

/** The model of one entry in models.json. */
export const modelOf = (entry, env = {}) =>
  createModels({
    dataFolder: tempFolder({ 'models.json': JSON.stringify({ default: 'it', models: { it: entry } }) }),
    env,
  }).choose([], 'leader');
