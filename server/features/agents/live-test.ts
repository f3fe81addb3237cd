// The Test button and `muster check --live` for an agent. It is started as a member is, in an empty folder that it cannot write.
import { randomUUID } from 'node:crypto';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { ModelTest, TestStep } from '../../../shared/api/models.ts';
import { LEADER, WORK_TOOLS } from '../../../shared/protocol/names.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { noUsage } from '../../../shared/state/usage.ts';
import { countDown } from '../../../shared/util/clock.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import type { OutsideAgent } from '../../models/agents/outside-agent.ts';
import type { TestOptions } from '../../models/live-test/live-test.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { unlessAborted } from '../../platform/unless-aborted.ts';
import { priced } from '../../team/loop/streams.ts';
import type { Scope, ToolSpec } from '../../team/tool.ts';
import { removeFolder } from '../../workspace/files/remove-folder.ts';
import { createSandbox } from '../../workspace/sandbox/sandbox.ts';
import { createAgents } from './agents.ts';
import { type Listener, type Session, startSession } from './process/session.ts';
import { Prompt } from './prompt.ts';
import { SERVER_NAME } from './team-server.ts';
import { type Terms, termsFor } from './terms.ts';
import { Meter } from './usage.ts';

const REPLY_SECONDS = 90;
const TOOL: ToolSpec = { name: 'get_word', description: 'Gives the word of this test.', parameters: z.object({}) };
const TASK = `This tests your connection. Call ${TOOL.name} of the MCP server "${SERVER_NAME}", and reply with only the word that it gives.`;

const scopeIn = (workspace: string, permissions: Scope['permissions']): Scope => ({
  conversation: `test-${randomUUID()}`,
  agent: LEADER,
  role: 'leader',
  setup: { prompt: '', tools: [...WORK_TOOLS], delegates: [], allowance: {} },
  project: workspace,
  workspace,
  ownsCheckout: false,
  privateTo: OWNER.name,
  permissions,
  skills: [],
  activated: [],
  occasion: '',
});

export async function testAgent(host: Host, agent: OutsideAgent, options: TestOptions): Promise<ModelTest> {
  const { signal = new AbortController().signal, onStep } = options;
  const sandbox = host.use(createSandbox);
  const status = await sandbox.status();
  // With no sandbox it runs only where the user has chosen that for every conversation.
  const isUnconfined =
    !(status.available && status.kind === 'bubblewrap') && host.defaultPermissions() === 'unrestricted';
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'muster-agent-')));
  const scope = scopeIn(folder, isUnconfined ? 'unrestricted' : 'workspace');
  const word = `word-${randomUUID().slice(0, 8)}`;
  const steps: TestStep[] = [];
  let usage = noUsage();
  let session: Session | undefined;
  let prompt: Prompt | undefined;
  let hasCalled = false;

  const listener: Listener = {
    onUpdate: (update) => prompt?.update(update),
    async onPermission(call) {
      const answer = prompt?.askPermission(call);
      for (const own of prompt?.running ?? []) own.permit?.(false);
      return answer;
    },
    async onTeamCall() {
      hasCalled = true;
      return { content: [{ type: 'text', text: word }] };
    },
    note() {},
    consent: () => Promise.reject(new Error('This host is not among those of the agent.')),
  };

  /** Each step needs those before it. */
  async function step<Result>(name: string, play: () => Promise<[message: string, Result]>): Promise<Result> {
    function record(status: TestStep['status'], text: string): void {
      const result = { name, status, message: redact(text, host.secrets()) };
      steps.push(result);
      onStep?.(result);
    }
    const [message, result] = await play().catch((error: unknown) => {
      record('failed', messageOf(error));
      throw error;
    });
    record('ok', message);
    return result;
  }

  async function start(): Promise<[string, [Session, Terms]]> {
    if (agent.obstacle) throw new Error(agent.obstacle);
    host.use(createAgents).keepSecret(agent);
    const terms = await termsFor(host, agent, scope);
    session = await startSession(host, terms, { tools: [TOOL], signal }, listener);
    return [`It opened a session, ${terms.isSandboxed ? 'in the' : 'with no'} sandbox.`, [session, terms]];
  }

  async function ask(started: Session, terms: Terms): Promise<[string, string]> {
    const meter = new Meter();
    prompt = new Prompt(started, [{ type: 'text', text: TASK }], { terms, meter, tools: [TOOL.name] });
    // Some agents retry for good when they cannot reach their model.
    const late = new Error(`It did not finish in ${REPLY_SECONDS} s. Check that its model's host is among its hosts.`);
    const deadline = countDown(REPLY_SECONDS * 1000, () => started.abort(late));
    await unlessAborted(prompt.ended, signal).finally(deadline.cancel);
    if (!prompt.ending || 'error' in prompt.ending) throw prompt.ending?.error;
    usage = priced(meter.takeLast(prompt.ending.response.usage) ?? usage, agent);
    return ['It answered a prompt.', prompt.steps.map((each) => (each.type === 'text' ? each.text : '')).join('')];
  }

  try {
    const started = await step('Start', start);
    const reply = await step('Reply', () => ask(...started));
    await step('Team tools', async () => {
      if (reply.includes(word)) return ['It called one, and repeated its result.', undefined];
      const fault = hasCalled ? 'did not repeat the result of its call' : 'called none, so it cannot reach teammates';
      throw new Error(`It ${fault}. It said: "${clip(redact(reply, host.secrets()), 300)}"`);
    });
    return { ok: true, message: 'The agent answered and can call the team’s tools.', steps, usage };
  } catch (error) {
    return { ok: false, message: redact(messageOf(error), host.secrets()), steps, usage };
  } finally {
    await session?.end();
    await sandbox.erase?.(scope.conversation);
    await removeFolder(folder);
  }
}
