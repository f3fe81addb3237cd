import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { decide, resume, revise, send, stop } from '../../../server/team/loop/steering.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { expectSound, finish, seeThrough } from './invariants.ts';
import { summaryOf, wordsOf } from './words.ts';
import { simulate } from './world.ts';

const SEEDS = Number(process.env.SIMULATION_SEEDS ?? 150);
const NAMES = ['leader', 'worker_1', 'worker_2', 'worker_3', 'foreman_1', 'guarded_1'];
const CREATED = { workspace: '/', permissions: 'workspace', supervision: 'results' };

beforeEach(() => void vi.useFakeTimers({ now: 1_800_000_000_000 }));
afterEach(() => void vi.useRealTimers().restoreAllMocks());

/** Whole numbers below `count`, the same for the same seed. */
function picker(seed) {
  let state = seed >>> 0;
  return (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
}

const summarise = ({ messages }) => summaryOf(messages[0].text);

function randomReply(pick, request) {
  const one = (...options) => options[pick(options.length)];
  const words = () => `Words ${pick(1000)}.${' more'.repeat(one(0, 0, 200))}`;
  const name = () => one(...NAMES, ...NAMES, 'user', 'nobody');
  // An agent names one of the questions that it has read, or none.
  const questions = request.messages
    .flatMap(({ text }) => [...text.matchAll(/from="(\w+)" kind="question" id="(M\d+)"/g)])
    .slice(-3);
  const answer = () => {
    const [, to, id] = one(...questions, [null, name()]);
    return ['answer', { to, id, text: id ? `Answer to ${id}.` : words() }];
  };
  const anyCall = () =>
    one(
      [
        'assign',
        {
          to: one('worker', 'foreman', 'guarded'),
          task: words(),
          wait: one(true, false),
          isolated: one(true, false),
          after: one(undefined, [`T${1 + pick(3)}`]),
          check: one(undefined, undefined, 'test'),
        },
      ],
      [
        'assign',
        {
          to: one('worker', name()),
          task: words(),
          wait: one(true, false),
          max_turns: one(2, undefined),
          timeout: one(1, undefined, undefined),
        },
      ],
      ['ask', { to: name(), question: words() }],
      ['ask', { to: name(), question: words() }],
      answer(),
      ['tell', { to: name(), text: words(), urgent: one(true, false) }],
      one(
        ['stop_member', { member: name(), dismiss: one(true, false) }],
        ['team_status', {}],
        ['read_file', '{"broken'],
        ['no_such_tool', {}],
      ),
      one(['submit_plan', { plan: words() }], ['handoff', { to: 'worker' }]),
      ['read_file', { what: words() }],
      ['write_file', { what: words() }],
      ['run_command', { what: words(), background: one(true, false, false) }],
    );
  const calls = request.tools.length > 0 ? Array.from({ length: one(0, 0, 1, 1, 2, 4) }, anyCall) : [];
  if (calls.length > 0 && pick(6) === 0) {
    const to = one('user', 'user', 'leader');
    calls.unshift(['ask', { to, question: words() }], ['ask', { to, question: words() }]);
  }
  const offered = (name) => request.tools.some((tool) => tool.name === name);
  if (offered('report_stage') && pick(3) === 0)
    calls.push(['report_stage', { summary: words(), next: one('end', 'draft') }]);
  if (offered('verdict') && pick(2) === 0)
    calls.push([
      'verdict',
      { member: 'guarded_1', pass: one(true, false), reason: words(), needs_user: one(true, false, false) },
    ]);
  const mishap =
    pick(8) === 0 &&
    one(
      { error: 'temporary' },
      { error: 'temporary' },
      { error: 'fatal' },
      { error: 'overflow' },
      { cutOff: true },
      { lasts: 30_000 },
    );
  return { text: request.tools.length > 0 ? one('', words(), words()) : summarise(request), calls, ...mishap };
}

/** A model that wants only to finish. */
function calmReply({ tools, messages }) {
  if (tools.length === 0) return { text: summarise({ messages }) };
  const hasJustCalled = messages.findLast(({ role }) => role === 'assistant')?.calls.length > 0;
  const isReviewer = !tools.some(({ name }) => name === 'ask');
  const due = tools.find(
    ({ name }) => (name === 'verdict' && isReviewer) || (name === 'report_stage' && !hasJustCalled),
  );
  return {
    text: 'Done.',
    calls: due ? [[due.name, { pass: true, reason: 'Good.', summary: 'Done.', next: 'end' }]] : [],
  };
}

const agent = fc.constantFrom(...NAMES);
/** In words. The longest is more than the small window holds. */
const length = fc.constantFrom(3, 3, 300, 1500);
const action = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      type: fc.constant('send'),
      to: fc.oneof(agent, fc.constantFrom('leader', 'all')),
      when: fc.constantFrom('now', 'after'),
      length,
    }),
  },
  { weight: 2, arbitrary: fc.record({ type: fc.constant('answer'), newest: fc.boolean(), length }) },
  {
    weight: 1,
    arbitrary: fc.record({
      type: fc.constant('command'),
      text: fc.constantFrom('/workflow flow', '/workflow leave', '/goal Finish', '/goal'),
    }),
  },
  { weight: 3, arbitrary: fc.record({ type: fc.constant('decide'), allow: fc.boolean(), length }) },
  {
    weight: 3,
    arbitrary: fc.record({ type: fc.constantFrom('resume', 'resume', 'wait', 'wait', 'wait', 'sendAndDismiss') }),
  },
  {
    weight: 2,
    arbitrary: fc.record({
      type: fc.constant('stop'),
      agent: fc.option(agent, { nil: undefined }),
      dismiss: fc.boolean(),
    }),
  },
  { weight: 3, arbitrary: fc.record({ type: fc.constantFrom('crash', 'before', 'after', 'fail', 'withdraw') }) },
);
const story = fc.record({
  seed: fc.integer(),
  steps: fc.array(fc.tuple(action, fc.nat(1500)), { maxLength: 30, size: 'max' }),
  workingMembers: fc.integer({ min: 1, max: 5 }),
  contextWindow: fc.constantFrom(3000, 1_000_000),
  workflow: fc.constantFrom(undefined, 'flow'),
  permissions: fc.constantFrom('workspace', 'workspace', 'auto'),
  supervision: fc.constantFrom('results', 'every-round'),
});

const DECISIONS = {
  send: (team, { to, when }, id, words) => send(team, id, { to, when, text: `${id} ${to} ${when} ${words}` }),
  answer(team, { newest }, id, words) {
    const answers = team.state.requests.filter(({ to }) => to === 'user').at(newest ? -1 : 0)?.message ?? 'M0';
    send(team, id, { answers, text: `Answer to ${answers}. ${words}` });
  },
  stop: (team, { agent, dismiss }) => stop(team, { agent, dismiss: dismiss && agent !== undefined }),
  // By chance alone, a dismissal would hardly ever meet an unread message.
  sendAndDismiss(team, _, id) {
    const to = team.state.agents.findLast(({ parent, reviews }) => parent && !reviews)?.name ?? 'nobody';
    DECISIONS.send(team, { to, when: 'after' }, id, 'Later.');
    stop(team, { agent: to, dismiss: true });
  },
  command: (team, { text }, id) => send(team, id, { text }),
  resume: (team) => resume(team),
  decide: (team, { allow }, _, comment) =>
    decide(team, { approval: team.state.approvals[0]?.approval, allow, comment }),
  withdraw: (team) =>
    revise(team, team.state.agents.flatMap(({ inbox }) => inbox).find(({ kind }) => kind === 'user')?.message),
};

/** The situations in a story that the guarantees about people's words are for. */
function* situationsIn(events) {
  let open = [];
  const compacted = new Set();
  for (const event of events) {
    const { type, kind, from, to, text, agent, replyTo } = event;
    if (type === 'context.compacted' && compacted.has(agent)) yield 'a second compaction';
    if (type === 'context.compacted') compacted.add(agent);
    if (type !== 'message.queued') continue;
    const asked = open.filter((question) => question.from === to);
    if (from === 'user' && asked.findIndex(({ message }) => message === replyTo) > 0)
      yield 'an answer to the later of two questions';
    if (kind === 'user' && asked.length > 0 && text.includes(' after '))
      yield 'a queued message beside an open question';
    if (kind === 'user' && asked.length > 0 && text.includes(' all ')) yield 'a broadcast beside an open question';
    const addressee = text.match(/^(\w+) was \w+ before it read/)?.[1];
    if (addressee && events.some(({ agent, state }) => agent === addressee && state === 'dismissed'))
      yield 'a message to a member that was then dismissed';
    open = open.filter(({ message }) => message !== replyTo);
    if (kind === 'question' && to === 'user') open.push(event);
  }
}

test('random teams, faults, steering and crashes keep every guarantee', { timeout: 60_000 + SEEDS * 200 }, async () => {
  const seen = new Set();
  const play = async ({ seed, steps, workingMembers, contextWindow, supervision, permissions, workflow }) => {
    vi.clearAllTimers();
    const pick = picker(seed);
    const random = vi.spyOn(Math, 'random').mockImplementation(() => pick(1000) / 1000);
    let calm = false;
    const mishaps = [];
    const reply = (request) => (calm ? calmReply(request) : randomReply(pick, request));
    const simulation = simulate({
      pick,
      reply,
      contextWindow,
      limits: { workingMembers },
      onAppend: () => mishaps.shift(),
    });
    const id = await finish(
      simulation.conversations.create('team-leader', { ...CREATED, supervision, permissions }, workflow),
    );

    const acknowledged = [];
    for (const [index, [step, pause]] of [[{ type: 'send', length: 300 }, 1000], ...steps].entries()) {
      if (step.type === 'crash') simulation.crash();
      else if (['before', 'after', 'fail'].includes(step.type)) mishaps.push(step.type);
      else if (step.type !== 'wait')
        simulation.conversations
          .use(id, (team) => DECISIONS[step.type](team, step, `Send ${index}.`, wordsOf(index, step.length)))
          .then(() => step.type === 'send' && acknowledged.push(`Send ${index}.`))
          .catch((error) => error instanceof Refusal || simulation.faults.push(error.stack));
      await vi.advanceTimersByTimeAsync(pause);
    }
    calm = true;
    mishaps.length = 0;
    await expectSound(simulation, await seeThrough(simulation, id), workingMembers);
    const events = simulation.events();
    expect(events.map(({ text }) => text?.match(/^Send \d+\./)?.[0])).toEqual(expect.arrayContaining(acknowledged));
    for (const { type, outcome, kind, state } of events)
      seen.add(outcome ?? (type === 'message.queued' ? kind : state) ?? type);
    for (const situation of situationsIn(events)) seen.add(situation);
    random.mockRestore();
  };
  await fc.assert(fc.asyncProperty(story, play), { seed: 1, numRuns: SEEDS });

  // The stories must reach what they claim to test.
  const reached = [
    'unknown',
    'skipped',
    'interrupted',
    'denied',
    'question',
    'answer',
    'result',
    'failure',
    'queued',
    'dismissed',
    'failed',
    'context.summarised',
    'a second compaction',
    'an answer to the later of two questions',
    'a queued message beside an open question',
    'a broadcast beside an open question',
    'a message to a member that was then dismissed',
    'result.returned',
    'check.finished',
    'stage.judged',
    'goal.state',
    'verdict.given',
    'conversation.recovered',
  ];
  expect(reached.filter((situation) => !seen.has(situation))).toEqual([]);
});

test('a team run ends the same when the server restarts at any one of its events', async () => {
  const reply = ({ messages }) => {
    const all = messages.map(({ text }) => text).join();
    const step = messages.filter(({ calls }) => calls?.length).length;
    const calls = (...rounds) => (rounds[step] ? { text: 'Working.', calls: rounds[step] } : undefined);
    if (all.includes('name is worker_1'))
      return (
        calls(
          [['ask', { to: 'leader', question: 'Which?' }]],
          [
            ['read_file', { what: 'a' }],
            ['write_file', { what: 'b' }],
          ],
        ) ?? { text: 'First result.' }
      );
    if (all.includes('name is worker_2'))
      return (
        calls([['run_command', { what: 'c' }]], [['tell', { to: 'worker_1', text: 'Note.' }]]) ?? {
          text: 'Second result.',
        }
      );
    const assignments = [
      ['assign', { to: 'worker', task: 'One' }],
      ['assign', { to: 'worker', task: 'Two', wait: true }],
    ];
    return (
      calls(assignments) ?? {
        text: /First result.*Second result|Second result.*First result/s.test(all) ? 'All done.' : 'That one.',
      }
    );
  };
  async function play(crashAt, side) {
    vi.clearAllTimers();
    const onAppend = (entries) =>
      simulation.crashes === 0 && entries.some(({ seq }) => seq === crashAt) ? side : undefined;
    const simulation = simulate({ pick: picker(7), reply, onAppend });
    const id = await finish(simulation.conversations.create('team-leader', CREATED));
    // A client sends again until it is acknowledged.
    while (!(await finish(simulation.conversations.use(id, (team) => send(team, 'go', { text: 'Go' })))));
    await expectSound(simulation, await seeThrough(simulation, id));
    const mail = simulation.events().filter(({ type }) => type === 'message.queued');
    expect(
      mail
        .map(({ kind }) => kind)
        .sort()
        .join(),
    ).toBe('answer,note,question,result,result,task,task,user');
    expect(simulation.events().findLast(({ type }) => type === 'round.finished').text).toBe('All done.');
    expect(simulation.crashes).toBe(crashAt ? 1 : 0);
    return simulation.stored.length;
  }
  const length = await play();
  expect(length).toBeGreaterThan(60);
  // The first two events create the conversation. Each later one is lost with its commit, or stored and not acted on.
  for (let seq = 3; seq <= length; seq++) for (const side of ['before', 'after']) await play(seq, side);
});

test('a command that comes just after a hold waits for its end', async () => {
  const { conversations } = simulate({ pick: picker(1), reply: calmReply });
  const conversation = conversations.get(await finish(conversations.create('team-leader', CREATED)));
  const order = [];
  const held = conversation.hold(async () => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    order.push('hold');
  });
  await finish(Promise.all([held, ...[1, 2].map((each) => conversation.use(() => order.push(each)))]));
  expect(order).toEqual(['hold', 1, 2]);
});
