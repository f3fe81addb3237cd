import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { roleFile } from '../support/muster.ts';
import { startLlamaServer } from './llama-server.ts';
import { startTeamWith } from './providers/fake.ts';

/** The token that opens a call. */
const CALL = 258;

/**
 * The tiny model understands nothing, so left alone it would never name a real role. This relay narrows the leader's
 * first request to one valid `assign`, and a member's to one read, and forbids calls after those. The member's second
 * reply is held open for an interrupt, and its third request is called too long. All else passes as Muster wrote it.
 */
async function startRelay(target) {
  const relay = { statuses: [], holding: false };
  const steps = new Map();
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming);
    const agent = body.tools && /Your name is (.+?)\. Today/.exec(JSON.stringify(body))[1];
    const step = steps.get(agent) ?? 0;
    steps.set(agent, step + 1);
    const narrow = (name, values) => {
      const tool = body.tools.find((offered) => (offered.function ?? offered).name === name);
      const schema = tool.input_schema ?? (tool.function ?? tool).parameters;
      schema.properties = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { enum: [value] }]));
      schema.required = Object.keys(values);
      Object.assign(body, { tools: [tool], tool_choice: tool.input_schema ? { type: 'any' } : 'required' });
    };
    if (agent === 'leader' && step === 0)
      narrow('assign', { to: 'reader', task: 'Read it', thinking_mode: 'thinking' });
    else if (agent && step === 0) narrow('read_file', { path: 'a.txt' });
    else if (incoming.url.endsWith('/messages'))
      delete body.tools; // This API passes on no bias.
    else body.logit_bias = { [CALL]: -100 };
    if (agent === 'Reader_1' && step === 2) return response.writeHead(400).end('exceeds the available context size');

    const holds = agent === 'Reader_1' && step === 1;
    const forward = (reply) => {
      relay.statuses.push(reply.statusCode);
      response.writeHead(reply.statusCode, reply.headers);
      if (!holds) return reply.pipe(response);
      reply.once('data', (start) => response.write(start.subarray(0, start.indexOf('\n\n') + 2)));
      relay.holding = true;
    };
    request(new URL(incoming.url, target), { method: 'POST', agent: false }, forward).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}/v1` });
}

const library = (baseUrl, api) => ({
  models: { tiny: { provider: 'llamacpp', baseUrl, model: 'tiny', contextWindow: 32_768, quirks: { api } } },
});
const options = { files: { 'a.txt': 'alpha' }, roles: { 'reader.md': roleFile('Reader', 'tools: [read_file]') } };
const APIS = ['chat', 'responses', 'messages'];

test.for(APIS)('a team works, thinks, is interrupted and compacts through llama.cpp’s %s API', async (api, context) => {
  const relay = await startRelay(await startLlamaServer(context));
  const { team } = await startTeamWith(library(relay.url, api), options);
  await team.until(() => relay.holding);
  await team.send('Be brief', { to: 'Reader_1' });
  await team.event('message.queued', { kind: 'result', from: 'Reader_1' });
  await team.reaches('idle');

  expect(team.all('tool.finished', { agent: 'Reader_1' })[0]).toMatchObject({ tool: 'read_file', output: 'alpha' });
  const rounds = team.all('round.finished', { agent: 'Reader_1' });
  expect(rounds[1].interrupted).toBe(true);
  expect(rounds.at(-1)).toMatchObject({ reasoning: expect.stringMatching(/\w/), usage: { estimated: false } });
  expect(team.all('context.compacted', { agent: 'Reader_1' })).toHaveLength(1);
  expect(team.all('message.queued', { kind: 'result', from: 'Reader_1' })[0].text).toBe(rounds.at(-1).text);
  expect(new Set(relay.statuses)).toEqual(new Set([200]));
});

test.for(APIS)('llama.cpp’s %s API accepts the leader’s prompt and tools, and caches them', async (api, context) => {
  const baseUrl = await startLlamaServer(context, { slots: 1 });
  const { team } = await startTeamWith(library(baseUrl, api), { ...options, create: { permissions: 'readonly' } });
  const completed = () =>
    team.all('round.finished', { agent: 'leader', interrupted: false }).filter(({ discarded }) => !discarded);
  await team.until(() => completed().length >= 1);
  await team.send('And again');
  await team.until(() => completed().length >= 2);
  await team.stop();
  const [first, second] = completed();
  expect(second.usage.cached).toBeGreaterThan(first.usage.input * 0.9);
});
