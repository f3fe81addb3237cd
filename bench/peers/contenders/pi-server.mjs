// The least that serves pi's agents to a viewer: it takes a task, relays each delta, and stores nothing.
import { readFile } from 'node:fs/promises';
import { Agent } from '@earendil-works/pi-agent-core';
import { createModels, createProvider } from '@earendil-works/pi-ai';
import { openAICompletionsApi } from '@earendil-works/pi-ai/api/openai-completions.lazy';
import { WebSocketServer } from 'ws';
import { API_KEY, LEADER, MEMBER, MODEL } from './prompts.mjs';

const baseUrl = process.env.MODEL_URL;
const model = {
  id: MODEL,
  name: MODEL,
  api: 'openai-completions',
  provider: 'bench',
  baseUrl,
  reasoning: false,
  input: ['text'],
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  contextWindow: 1_000_000,
  maxTokens: 32_000,
};
const models = createModels();
models.setProvider(
  createProvider({
    id: 'bench',
    baseUrl,
    models: [model],
    api: openAICompletionsApi(),
    auth: { apiKey: { name: 'bench', resolve: async () => ({ auth: { apiKey: API_KEY } }) } },
  }),
);
const streamFn = models.streamSimple.bind(models);

const schema = (...keys) => ({
  type: 'object',
  properties: Object.fromEntries(keys.map((key) => [key, { type: 'string' }])),
  required: keys,
  additionalProperties: false,
});
const tool = (name, description, parameters, run) => ({
  name,
  label: name,
  description,
  parameters,
  execute: async (_id, args) => ({ content: [{ type: 'text', text: await run(args) }], details: {} }),
});
const read = tool('read_file', 'Read a text file.', schema('path'), ({ path }) => readFile(path, 'utf8'));
const assignment = schema('to', 'task');

function runTeam(text, send) {
  async function run(name, systemPrompt, tools, prompt) {
    const agent = new Agent({ initialState: { systemPrompt, model, tools }, streamFn });
    agent.subscribe(({ type, assistantMessageEvent: update }) => {
      if (type === 'message_update' && update.type === 'text_delta')
        send({ type: 'delta', agent: name, text: update.delta });
    });
    await agent.prompt(prompt);
    if (agent.state.errorMessage) throw new Error(agent.state.errorMessage);
    return agent.state.messages
      .at(-1)
      .content.map((part) => part.text ?? '')
      .join('');
  }
  const assign = tool('assign', 'Assign a task to a team member.', assignment, ({ to, task }) =>
    run(to, MEMBER, [read], task),
  );
  return run('leader', LEADER, [assign], text);
}

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }, () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
server.on('connection', (socket) => {
  const send = (frame) => socket.send(JSON.stringify(frame));
  socket.once('message', (data) =>
    runTeam(String(data), send).then(
      () => send({ type: 'done' }),
      (error) => send({ type: 'error', message: error.stack }),
    ),
  );
});
// A profile is written only at an orderly exit.
process.on('SIGTERM', () => process.exit());
