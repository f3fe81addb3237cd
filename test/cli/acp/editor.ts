import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { onTestFinished } from 'vitest';
import { MUSTER } from '../../support/command.ts';

/** The protocol's own client on the built `muster acp`, in a place that `prepare` made. `choose` picks a permission's option. */
export async function startEditor({ data, roleFolder, environment, workspace }, { args = [], choose } = {}) {
  const command = [MUSTER, 'acp', '--data', data, '--roles', roleFolder, ...args];
  const child = spawn(process.execPath, command, { env: environment, cwd: environment.HOME });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  const output = { stdout: [], stderr: [] };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => output[name].push(chunk));

  const updates = [];
  const asked = [];
  const { agent } = client({ name: 'editor' })
    .onNotification('session/update', ({ params }) => {
      updates.push(params.update);
      editor.onUpdate?.(params.update);
    })
    .onRequest('session/request_permission', async ({ params }) => {
      asked.push(params);
      const kind = await choose(params);
      const option = params.options.find((one) => one.kind === kind);
      return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
    })
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));

  const ofKind = (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  const editor = {
    agent,
    updates,
    asked,
    ofKind,
    initialized: await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION }),

    async open(more) {
      const session = await agent.request('session/new', { cwd: workspace, mcpServers: [], ...more });
      editor.sessionId = session.sessionId;
      return session;
    },
    load(sessionId, cwd = workspace) {
      editor.sessionId = sessionId;
      return agent.request('session/load', { sessionId, cwd, mcpServers: [] });
    },
    async prompt(...blocks) {
      const prompt = blocks.map((block) => (typeof block === 'string' ? { type: 'text', text: block } : block));
      return (await agent.request('session/prompt', { sessionId: editor.sessionId, prompt })).stopReason;
    },
    cancel: () => agent.notify('session/cancel', { sessionId: editor.sessionId }),

    text: (kind = 'agent_message_chunk') =>
      ofKind(kind)
        .map(({ content }) => content.text)
        .join(''),
    /** Each tool call, with its updates applied. */
    calls: () =>
      ofKind('tool_call').map((call) =>
        Object.assign({}, ...updates.filter(({ toolCallId }) => toolCallId === call.toolCallId)),
      ),
    async leave() {
      child.stdin.end();
      const [code] = await closed;
      return { code, stdout: `${Buffer.concat(output.stdout)}`, stderr: `${Buffer.concat(output.stderr)}` };
    },
  };
  return editor;
}
