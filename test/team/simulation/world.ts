import { expect } from 'vitest';
import { z } from 'zod';
import { Conversations } from '../../../server/team/journal/conversations.ts';
import { ModelError } from '../../../server/team/ports.ts';
import { Limits } from '../../../shared/api/settings.ts';
import { historyFault } from '../../support/strict-history.ts';
import { lostWords } from './words.ts';

const role = (id, more) => ({
  id,
  name: id,
  description: '',
  prompt: 'Work.',
  tools: ['read_file', 'write_file', 'run_command'],
  delegates: [],
  delegatable: true,
  ...more,
});
const node = (id, kind, more) => ({ id, name: id, kind, ...more });
const WORKFLOW = {
  name: 'flow',
  description: '',
  body: '',
  reviewMode: 'active',
  maxStageRounds: 20,
  endConditions: [],
  nodes: [
    node('begin', 'start', { next: 'draft' }),
    node('draft', 'stage', { goal: 'Draft', instructions: '', next: 'build' }),
    node('build', 'stage', { goal: 'Build', instructions: '', role: 'worker', next: 'check' }),
    node('check', 'review', { prompt: 'Is it good?', next: 'route', rejectTo: 'build', maxRejects: 2 }),
    node('route', 'branch', {
      routes: [
        { target: 'end', condition: 'Done' },
        { target: 'draft', condition: 'Again' },
      ],
    }),
    node('end', 'end'),
  ],
};
const ROLES = [
  ...['workflow', 'goal', 'approval'].map((purpose) =>
    role(`${purpose}-reviewer`, { delegatable: false, timeout: 20 }),
  ),
  role('team-leader', { delegates: ['*'], delegatable: false }),
  role('worker'),
  role('guarded', {
    plans: true,
    handoffs: ['worker'],
    guardrails: [
      { on: 'input', action: 'block' },
      { on: 'output', action: 'block' },
    ],
  }),
  role('foreman', { delegates: ['*'], timeout: 20 }),
];

/** Resolves after `milliseconds` on the fake clock, or rejects on abort. */
const delay = (milliseconds, signal) =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, milliseconds);
    signal?.addEventListener('abort', () => {
      clearTimeout(timer);
      reject(new Error('Aborted.'));
    });
  });

const permit = ({ kind }, { permissions }, remembered) =>
  (kind !== 'command' && kind !== 'host') ||
  permissions === 'unrestricted' ||
  remembered.some((rule) => rule.kind === kind)
    ? { effect: 'allow' }
    : {
        effect: 'ask',
        reason: 'It is risky.',
        remember: kind === 'host' ? [{ kind, pattern: '*', effect: 'allow' }] : [],
      };

const asChat = ({ system, messages }) => [
  { role: 'system', content: system },
  ...messages.map(({ role, text, calls, providerId }) => ({
    role,
    content: text,
    tool_call_id: providerId,
    tool_calls: calls?.map((call) => ({ id: call.providerId, function: call })),
  })),
];

/**
 * `server/team` with a disk, tools and a model that live on the fake clock. `reply` plays the model, and `pick(n)` makes
 * every other choice. `onAppend` may return `before` or `after` to crash at that side of a commit, or `fail`.
 */
export function simulate({ reply, pick, limits, contextWindow = 1_000_000, onAppend = () => undefined, driver }) {
  const stored = [];
  let listing;
  const faults = [];
  const effects = [];
  const events = () => stored.map(({ json }) => JSON.parse(json));
  const simulation = { stored, events, faults, effects, crashes: 0, failures: 0 };

  /** All that people have said to each agent, as far as it has entered that agent's context. */
  const heard = new Map();
  const unheard = new Map();
  function listen({ type, message, from, text, agent, outcome, output }) {
    if (type === 'message.queued' && from === 'user') unheard.set(message, text);
    const words = type === 'message.delivered' ? unheard.get(message) : outcome === 'denied' && output;
    if (words) heard.set(agent, `${heard.get(agent) ?? ''} ${words}`);
  }

  const tool = (name, access) => ({
    name,
    access,
    description: '',
    parameters: z.object({ what: z.string(), background: z.boolean().optional() }),
    prepare: ({ what = 'check', background }) => ({
      action: { kind: access, target: what },
      detaches: background,
      traits: access === 'write' ? ['writes'] : undefined,
      async run({ call, signal, detach, onOutput, consent }) {
        if (background !== undefined && pick(3) === 0) await consent({ kind: 'host', target: what });
        // A task's check is the one command that may run again after a crash.
        if (access !== 'read' && !call.startsWith('check')) {
          if (!stored.some(({ json }) => json.includes('"tool.started"') && json.includes(`"${call}"`)))
            faults.push(`${call} ran before it was stored`);
          effects.push(call);
        }
        if (access === 'command') onOutput('Running.');
        if (background && access === 'command') detach('In the background.');
        await delay(pick(access === 'command' ? 3000 : 20), access === 'write' ? undefined : signal);
        if (call.startsWith('check') && pick(2) === 0) throw new Error('Exit code 1.');
        return `Did ${what}.`;
      },
    }),
  });

  const model = {
    name: 'simulated',
    price: () => undefined,
    contextWindow,
    async stream(request, onDelta, signal) {
      const fault = historyFault(asChat(request));
      if (fault) faults.push(fault);
      const sends = request.messages.flatMap(({ text }) => text.match(/kind="(user|answer)">\nSend \d+\./g) ?? []);
      if (request.tools.length > 0 && new Set(sends).size < sends.length)
        faults.push(`a message is there twice: ${sends}`);
      const agent = request.cacheKey?.split(' ')[1];
      const lost = lostWords(heard.get(agent) ?? '', request.messages.map(({ text }) => text).join('\n'));
      if (lost) faults.push(`${agent} has lost a person's words. ${lost}`);
      const { text = '', calls = [], error, cutOff = false, lasts = pick(300) } = reply(request);
      await delay(pick(50), signal);
      if (text) onDelta('text', text);
      await delay(lasts, signal);
      if (error) throw new ModelError(error, 'The provider failed.');
      const written = calls.map(([tool, args], index) => ({
        providerId: `p${index}`,
        tool,
        arguments: typeof args === 'string' ? args : JSON.stringify(args),
      }));
      return { calls: written, cutOff };
    },
  };

  const start = (): void => {
    let alive = true;
    const never = new Promise(() => {});
    const store = {
      async append(next, expectedSeq, entries) {
        await delay(pick(10));
        if (!alive) return never;
        const mishap = onAppend(entries);
        if (mishap === 'fail') simulation.failures++;
        if (mishap === 'fail') throw new Error('The disk is full.');
        if (mishap !== 'before') {
          expect(expectedSeq).toBe(stored.length);
          stored.push(...entries.map(({ seq, at, json }) => ({ seq, at, json })));
          for (const { json } of entries) listen(JSON.parse(json));
          listing = next;
        }
        if (!mishap) return undefined;
        simulation.crash();
        return never;
      },
      read: async (_, after, limit) => stored.slice(after, after + limit),
      saveSnapshot: async () => {},
      loadSnapshot: async () => undefined,
      find: async () => undefined,
      list: async () => (listing ? [listing] : []),
    };
    const tools = [tool('read_file', 'read'), tool('write_file', 'write'), tool('run_command', 'command')];
    const parsed = Limits.parse(limits ?? {});
    const gate = async (_, { signal }) => {
      await delay(pick(200), signal);
      return pick(3) === 0 ? { pass: pick(2) === 0 ? undefined : false, reason: 'It is wrong.' } : { pass: true };
    };
    const merge = async ({ signal }) => {
      await delay(pick(200), signal);
      return pick(4) === 0 ? { conflict: 'It clashes.' } : { remark: 'Merged.' };
    };
    const equip = async ({ project, ownsCheckout, setup }) => {
      await delay(pick(20));
      return {
        workspace: project,
        tools,
        news: {},
        driver,
        onAccepted: ownsCheckout ? merge : undefined,
        gates: [
          ...(ownsCheckout ? [{ on: 'result', check: gate }] : []),
          ...(setup.guardrails ?? []).map(({ on }) => ({ on, check: gate })),
        ],
      };
    };
    const models = () => ({ choose: () => model, knows: () => true, names: () => [] });
    const world = {
      store,
      equip,
      models,
      permit,
      middleware: [],
      workflow: () => WORKFLOW,
      workflowNames: () => [WORKFLOW.name],
      catalog: { roles: () => ROLES },
      limits: () => parsed,
    };
    const conversations = new Conversations(world, { lastAlive: Date.now(), announce() {}, onRelease() {} });
    void conversations.recoverAll((error) => /disk is full|closed/.test(error.message) || faults.push(error.stack));
    Object.assign(simulation, {
      conversations,
      store,
      crash() {
        alive = false;
        simulation.crashes++;
        void conversations.close();
        start();
      },
    });
  };
  start();
  return simulation;
}
