import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startLlamaServer } from '../models/llama-server.ts';
import { roleFile, startTeam } from '../support/muster.ts';

/**
 * The tiny model understands nothing, so left alone it would never name a real role. This relay narrows the leader's
 * first request to one valid `assign`, and a member's to one read. All else passes as Muster wrote it.
 */
async function startRelay(target) {
  const statuses = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming);
    const tool = (name) => body.tools.find((offered) => offered.function.name === name);
    const narrow = (name, values) => {
      const { parameters } = tool(name).function;
      parameters.properties = Object.fromEntries(
        Object.entries(values).map(([key, value]) => [key, { enum: [value] }]),
      );
      Object.assign(body, { tools: [tool(name)], tool_choice: 'required' });
    };
    if (body.messages.length > 2)
      body.logit_bias = { 258: -100 }; // The token that opens a call.
    else if (tool('assign')) narrow('assign', { to: 'reader', task: 'Read it' });
    else narrow('read_file', { path: 'a.txt' });
    const forward = (reply) => {
      statuses.push(reply.statusCode);
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    };
    request(`${target}/chat/completions`, { method: 'POST', agent: false }, forward).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, statuses };
}

const options = (url) => ({
  env: { OPENAI_BASE_URL: url, MUSTER_MODEL: 'tiny', MUSTER_CONTEXT_WINDOW: '32768' },
  files: { 'a.txt': 'alpha' },
  roles: { 'reader.md': roleFile('Reader', 'tools: [read_file]') },
});

test('a team assigns, reads, reports and is woken through a real llama.cpp server', async (context) => {
  const relay = await startRelay(await startLlamaServer(context));
  const { team } = await startTeam(options(relay.url));
  await team.reaches('idle');

  expect(team.all('tool.finished', { agent: 'Reader_1' })[0]).toMatchObject({
    tool: 'read_file',
    outcome: 'ok',
    output: 'alpha',
  });
  const { message, text } = await team.event('message.queued', { kind: 'result', from: 'Reader_1' });
  expect(text).toBe(team.all('round.finished', { agent: 'Reader_1' }).at(-1).text);
  expect(team.all('message.delivered', { message })).toHaveLength(1);
  expect(new Set(relay.statuses)).toEqual(new Set([200]));
  expect(team.state.usage.estimated).toBe(false);
});

test('llama.cpp accepts the leader’s own prompt and tools, and caches each request for the next', async (context) => {
  const { team } = await startTeam({
    ...options(await startLlamaServer(context, { slots: 1 })),
    create: { permissions: 'readonly' },
  });
  const completed = () =>
    team.all('round.finished', { agent: 'leader', interrupted: false }).filter(({ discarded }) => !discarded);
  await team.until(() => completed().length >= 1);
  await team.send('And again');
  await team.until(() => completed().length >= 2);
  await team.stop();
  const [first, second] = completed();
  expect(second.usage.cached).toBeGreaterThan(first.usage.input * 0.9);
});
