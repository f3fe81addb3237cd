// A small coding agent that speaks the Agent Client Protocol. Its model is the scripted one at MODEL_URL, and it keeps its
// sessions in its home folder. Its own tools ask first unless they are called with `unasked`. Any other tool is the team's.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { agent, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const fileOf = (id) => join(homedir(), `stand-in-${id}.json`);
const team = new Client({ name: 'stand-in', version: '1' });
let session;
let abort;

async function open(id, messages, { cwd, mcpServers: [{ command, args, env }] }) {
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  await team.connect(new StdioClientTransport({ command, args, env: variables }));
  const { tools } = await team.listTools();
  session = { id, cwd, messages, tools: tools.map(({ name }) => ({ type: 'function', function: { name } })) };
  return { sessionId: id };
}

function remember(...messages) {
  session.messages.push(...messages);
  writeFileSync(fileOf(session.id), JSON.stringify(session.messages));
}

const say = (sessionUpdate, text) => update({ sessionUpdate, content: { type: 'text', text } });
const update = (fields) => client.notify('session/update', { sessionId: session.id, update: fields });

async function callModel(signal) {
  const outgoing = request(`${process.env.MODEL_URL}/chat/completions`, { method: 'POST', signal });
  outgoing.on('error', () => {}).end(JSON.stringify({ messages: session.messages, tools: session.tools }));
  const [response] = await once(outgoing, 'response');
  const reply = { text: '', calls: [] };
  const lines = createInterface(response).on('error', () => {});
  signal.addEventListener('abort', () => lines.close());
  for await (const line of lines) {
    if (!line.startsWith('data: {')) continue;
    const {
      content,
      reasoning_content: thought,
      tool_calls: [part] = [],
    } = JSON.parse(line.slice(6)).choices[0]?.delta ?? {};
    if (thought) await say('agent_thought_chunk', thought);
    if (content) await say('agent_message_chunk', content);
    reply.text += content ?? '';
    if (part?.id) reply.calls.push(part.function);
    else if (part) reply.calls.at(-1).arguments = part.function.arguments;
  }
  return reply;
}

/** Announces a call, asks for permission and runs it. */
async function perform(call, unasked, run) {
  const toolCallId = randomUUID();
  await update({ sessionUpdate: 'tool_call', toolCallId, status: unasked ? 'in_progress' : 'pending', ...call });
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, name: kind, optionId: kind }));
  const ask = () =>
    client.request('session/request_permission', { sessionId: session.id, toolCall: { toolCallId }, options });
  const isAllowed = unasked || (await ask()).outcome.optionId === 'allow_once';
  const [status, text] = await (isAllowed ? run(toolCallId) : Promise.reject(new Error('Not allowed.'))).then(
    (output) => ['completed', output],
    (error) => ['failed', error.message],
  );
  await update({ sessionUpdate: 'tool_call_update', toolCallId, status, rawOutput: text });
  return text;
}

const TOOLS = {
  shell: ({ command, unasked }, signal) =>
    perform(
      { kind: 'execute', title: command, rawInput: { command } },
      unasked,
      () =>
        new Promise((done, fail) => {
          execFile('bash', ['-c', command], { cwd: session.cwd, signal }, (error, out, err) =>
            error ? fail(new Error(out + err)) : done(out + err),
          );
        }),
    ),
  /** Sends its output in pieces, as Codex does. */
  print: ({ pieces }) =>
    perform({ kind: 'execute', title: 'print' }, true, async (toolCallId) => {
      for (const data of pieces) {
        await sleep(100);
        await update({ sessionUpdate: 'tool_call_update', toolCallId, _meta: { terminal_output_delta: { data } } });
      }
      await sleep(100);
      return '';
    }),
  save({ path: given, content, unasked }) {
    const path = resolve(session.cwd, given);
    const diff = {
      type: 'diff',
      path,
      oldText: existsSync(path) ? readFileSync(path, 'utf8') : null,
      newText: content,
    };
    return perform({ kind: 'edit', title: 'Save', content: [diff] }, unasked, async () => {
      writeFileSync(path, content);
      return 'Saved.';
    });
  },
  async plan({ steps }) {
    await update({
      sessionUpdate: 'plan',
      entries: steps.map((content) => ({ content, priority: 'high', status: 'pending' })),
    });
    return 'Planned.';
  },
  die: () => process.exit(3),
  garble: () => new Promise(() => process.stdout.write('Welcome to the stand-in!\n')),
};

const callTeam = (name, args, signal) =>
  perform({ kind: 'other', title: `mcp__team__${name}` }, false, async () => {
    const { content } = await team.callTool({ name, arguments: args }, { signal });
    return content.map(({ text }) => text).join('\n');
  });

async function prompt({ params }) {
  abort = new AbortController();
  const { signal } = abort;
  if (session.messages.at(-1).role === 'user') remember({ role: 'assistant', content: '…' });
  remember({ role: 'user', content: params.prompt.map(({ text }) => text).join('') });
  for (let requests = 1; ; requests++) {
    const { text, calls } = await callModel(signal).catch(() => ({ calls: [] }));
    remember({ role: 'assistant', content: text || '…' });
    if (signal.aborted) return { stopReason: 'cancelled' };
    await update({ sessionUpdate: 'usage_update', used: 100, size: 1000 });
    const usage = { inputTokens: requests * 100, outputTokens: requests * 10, totalTokens: requests * 110 };
    if (calls.length === 0) return { stopReason: 'end_turn', usage };
    const results = await Promise.all(
      calls.map(
        ({ name, arguments: args }) =>
          TOOLS[name]?.(JSON.parse(args), signal) ?? callTeam(name, JSON.parse(args), signal),
      ),
    );
    if (signal.aborted) return { stopReason: 'cancelled' };
    remember({ role: 'user', content: results.join('\n') || 'Done.' });
  }
}

const { client } = agent({ name: 'stand-in' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentCapabilities: { loadSession: !process.env.FORGETS },
  }))
  .onRequest('session/new', ({ params }) => open(randomUUID(), [{ role: 'system', content: 'You stand in.' }], params))
  .onRequest('session/load', async ({ params }) => {
    const messages = JSON.parse(readFileSync(fileOf(params.sessionId), 'utf8'));
    await open(params.sessionId, messages, params);
    await say('agent_message_chunk', 'Replayed history.');
    return {};
  })
  .onRequest('session/prompt', prompt)
  .onNotification('session/cancel', () => abort?.abort())
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
