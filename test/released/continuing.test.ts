// Conversations that the release f39a096 stored, each in the middle of a decision. write-fixtures.ts made them.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editDatabase } from '../support/database.ts';
import { tempFolder } from '../support/folders.ts';
import { call } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';
import { freshDatabase, query } from '../support/postgres.ts';
import { watch } from '../support/viewer.ts';
import { caseOf, files, repliesFrom, roles, WORKSPACE } from './project.ts';

const DAY_MS = 86_400_000;
const PASS = call('verdict', { pass: true, reason: 'It holds.' });
const FAIL = call('verdict', { pass: false, reason: 'Not today.' });
const write = (path) => call('write_file', { path, content: 'Written' });

const said = (team) => team.all('round.finished', { agent: 'leader' }).flatMap(({ text }) => text || []);
const results = (team) => team.all('message.queued', { kind: 'result' }).map(({ text }) => text);
const outcomes = (team, tool) => team.all('tool.finished', { tool }).map(({ outcome }) => outcome);

/** Waits until the user is asked for one approval, decides it, and returns it. */
async function decide(team, decision) {
  await team.reaches('needs_user');
  expect(team.state.approvals).toHaveLength(1);
  const [request] = team.state.approvals;
  await team.decide({ approval: request.approval, ...decision });
  return request;
}
const allow = (team) => decide(team, { allow: true });
const refuse = (team) => decide(team, { allow: false, comment: 'Not today.' });

async function pickRoute(team, route) {
  await team.until(() => team.all('message.queued').some(({ choices }) => choices), 'the choice of routes');
  await team.send(route);
  await team.event('workflow.state', { status: 'done' });
}

const pathOf = (team) => [...new Set(team.all('workflow.state').map(({ node }) => node))];

/**
 * By case: the next replies of the `leader` and of all `others`, what the `user` does, and what must hold at the `end`.
 * Where there is no `user`, the team must come to rest without one.
 */
const CASES = {
  call: {
    user: async (team) => expect(await allow(team)).toMatchObject({ tool: 'write_file', target: 'call.txt' }),
    end: (team, { has }) => expect([outcomes(team, 'write_file'), has('call.txt')]).toEqual([['ok'], true]),
  },
  auto: {
    others: [PASS],
    end(team, { has }) {
      expect(team.all('approval.decided')).toMatchObject([{ allow: true, by: 'reviewer' }]);
      expect(has('auto.txt')).toBe(true);
    },
  },
  check: {
    user: async (team) => expect(await allow(team)).toMatchObject({ target: 'touch check.txt' }),
    end: (team, { has }) => expect([results(team), has('check.txt')]).toEqual([['Made.'], true]),
  },
  // The command ended with the server, so its request is withdrawn and the agent is told.
  command: {
    end(team, { heard }) {
      expect(outcomes(team, 'run_command')).toEqual(['unknown']);
      expect(heard('leader')).toContain('Muster restarted during this call');
    },
  },
  'member-plan': {
    leader: [call('verdict', { member: 'Planner_1', reason: 'Good.', pass: true })],
    others: [write('member-plan.txt'), 'Built.'],
    end: (team, { has }) => expect([results(team), has('member-plan.txt')]).toEqual([['Built.'], true]),
  },
  'own-plan': {
    leader: [write('own-plan.txt'), 'Built.'],
    user: async (team) => expect(JSON.stringify(await allow(team))).toContain('Write one file.'),
    end: (team, { has }) => expect([said(team), has('own-plan.txt')]).toEqual([['Built.'], true]),
  },
  'input-asks': {
    user: async (team) => expect(JSON.stringify(await allow(team))).toContain('Charge card-plum'),
    end: (team, { heard }) =>
      expect([said(team), heard('leader')]).toEqual([['Noted.'], expect.stringContaining('plum')]),
  },
  'input-judged': {
    others: [PASS],
    end(team, { heard }) {
      expect(heard('unnamed')).toContain('Charge card-plum');
      expect(heard('leader')).toContain('Charge card-plum');
      expect(said(team)).toEqual(['Noted.']);
    },
  },
  // A reply that a guardrail held back was never stored, so it is written and screened again.
  'output-asks': {
    leader: ['It is card-pear.'],
    user: async (team) => expect(JSON.stringify(await allow(team))).toContain('card-pear'),
    end: (team) => expect(said(team)).toEqual(['It is card-pear.']),
  },
  'output-judged': {
    leader: ['It is card-pear. [case output-judged]', 'I cannot say. [case output-judged]'],
    others: [call('verdict', { pass: false, reason: 'It has a card.' }), PASS],
    end: (team) => expect(said(team)).toEqual(['I cannot say. [case output-judged]']),
  },
  'result-asks': {
    others: ['Found card-pear.'],
    user: async (team) => expect(JSON.stringify(await allow(team))).toContain('card-pear'),
    end: (team) => expect(results(team)).toEqual(['Found card-pear.']),
  },
  'result-judged': {
    others: ['Found a coin. [case result-judged]', PASS],
    end(team, { heard }) {
      expect(heard('unnamed')).toContain('Found a coin.');
      expect(results(team)).toEqual(['Found a coin. [case result-judged]']);
    },
  },
  'stage-review': {
    others: [PASS],
    user: (team) => pickRoute(team, 'done'),
    end: (team) => expect(pathOf(team)).toEqual(['begin', 'draft', 'check', 'route', 'done']),
  },
  'stage-verdict': {
    user: (team) => allow(team).then(() => pickRoute(team, 'done')),
    end(team, { heard }) {
      expect(pathOf(team)).toEqual(['begin', 'draft', 'check', 'route', 'done']);
      expect(heard('Workflow Reviewer_1') + heard('Workflow Reviewer_2')).toBe('');
    },
  },
  'goal-review': {
    others: [PASS],
    end: (team) => expect(team.all('goal.state').at(-1)).toMatchObject({ status: 'met', reason: 'It holds.' }),
  },
  'goal-verdict': {
    user: allow,
    end: (team) => expect(team.state.goal.status).toBe('met'),
  },
  branch: {
    leader: [call('report_stage', { summary: 'Written.' })],
    user: (team) => pickRoute(team, 'guide'),
    end: (team) => expect(pathOf(team)).toEqual(['begin', 'draft', 'check', 'route', 'guide', 'done']),
  },
  questions: {
    others: ['Sailed.'],
    async user(team) {
      const answers = { 'Which day?': 'On Monday', 'Which port?': 'The north port' };
      for (const { from, message, text } of team.all('message.queued', { kind: 'question' }))
        await team.send(answers[text], { to: from, answers: message });
    },
    end(team, { heard }) {
      expect(heard('leader')).toContain('On Monday');
      expect(heard('Worker_1')).toContain('The north port');
      expect(results(team)).toEqual(['Sailed.']);
    },
  },
  // The settings let only an agent with this skill call `list_files`.
  skill: {
    leader: [call('list_files', { pattern: '*' }), 'Listed.'],
    user: (team) => team.send('And now?').then(() => team.event('round.finished', { text: 'Listed.' })),
    end(team, { heard }) {
      expect(outcomes(team, 'list_files')).toEqual(['ok']);
      expect(heard('leader')).toContain('Give heights in fathoms.');
    },
  },
};

/** The same decisions, refused by whoever has them. */
const REFUSED = {
  call: {
    user: refuse,
    end(team, { has, heard }) {
      expect([outcomes(team, 'write_file'), has('call.txt')]).toEqual([['denied'], false]);
      expect(heard('leader')).toContain('Not today.');
    },
  },
  auto: {
    others: [FAIL],
    end: (team, { has }) => expect([outcomes(team, 'run_command'), has('auto.txt')]).toEqual([['denied'], false]),
  },
  check: {
    user: refuse,
    end: (team, { has }) => expect([team.state.tasks[0].state, has('check.txt')]).toEqual(['failed', false]),
  },
  'member-plan': {
    leader: [call('verdict', { member: 'Planner_1', reason: 'Not today.', pass: false })],
    others: [write('member-plan.txt'), 'I may not.'],
    end(team, { has, heard }) {
      expect([outcomes(team, 'write_file'), has('member-plan.txt')]).toEqual([['denied'], false]);
      expect(heard('Planner_1')).toContain('Not approved. Not today.');
    },
  },
  'own-plan': {
    leader: [write('own-plan.txt')],
    user: refuse,
    end: (team, { has }) => expect([outcomes(team, 'submit_plan'), has('own-plan.txt')]).toEqual([['denied'], false]),
  },
  'input-asks': {
    user: refuse,
    end: (team, { heard }) => expect([team.all('message.withdrawn').length, heard('leader')]).toEqual([1, '']),
  },
  'output-asks': {
    leader: ['It is card-pear.', 'I cannot say.'],
    user: refuse,
    end: (team) => expect(said(team)).toEqual(['I cannot say.']),
  },
  'result-asks': {
    others: ['Found card-pear.', 'Found nothing.'],
    user: refuse,
    end: (team) => expect(results(team)).toEqual(['Found nothing.']),
  },
  'stage-verdict': {
    leader: [call('report_stage', { summary: 'Written again.' })],
    others: [PASS],
    user: (team) => refuse(team).then(() => pickRoute(team, 'done')),
    end: (team) => expect(team.all('stage.judged').map(({ pass }) => pass)).toEqual([false, true]),
  },
  'goal-verdict': {
    others: [PASS],
    user: (team) => refuse(team).then(() => team.event('goal.state', { status: 'met' })),
    end: (_, { heard }) => expect(heard('leader')).toMatch(/The goal is not met yet.*Not today/s),
  },
};

/** Today's server on a fixture, whose last event is `age` milliseconds old. */
async function startOnFixture(database, age, context, cases = CASES) {
  const data = tempFolder({ 'settings.json': JSON.stringify({ skills: { guards: { list_files: 'tides' } } }) });
  const workspace = tempFolder(files);
  const dump = readFileSync(new URL(`../fixtures/stores/f39a096-${database}.sql`, import.meta.url), 'utf8');
  const events = database === 'postgres' ? 'muster.events' : 'events';
  const sql = `${dump.replaceAll(WORKSPACE, workspace)}
    UPDATE ${events} SET at = at + ${Date.now() - age} - (SELECT max(at) FROM ${events})`;
  const url = database === 'postgres' ? await freshDatabase(context) : undefined;
  if (url) await query(url, sql);
  else await editDatabase({ data, environment: {} }, `BEGIN; ${sql}; COMMIT`);

  const muster = await startMuster({
    script: { '*': repliesFrom(cases) },
    roles,
    env: { MUSTER_DATABASE_URL: url },
    args: ['--data', data, '--workspace', workspace],
  });
  const api = async (path, init) => (await muster.api(path, init)).json();
  return { muster, workspace, api, listings: (await api('/conversations')).conversations };
}

test.for([
  ['sqlite', 'allowed a moment', 0, CASES],
  ['postgres', 'allowed a moment', 0, CASES],
  ['sqlite', 'allowed a day', DAY_MS, CASES],
  ['sqlite', 'refused a day', DAY_MS, REFUSED],
  ['postgres', 'refused a day', DAY_MS, REFUSED],
])('on %s, every pending decision is %s later and the work goes on', async ([database, , age, cases], context) => {
  const { muster, workspace, listings } = await startOnFixture(database, age, context, cases);
  const has = (path) => existsSync(join(workspace, path));

  async function carryOn(name, { user, end }) {
    const team = await muster.watch(listings.find(({ title }) => title === name).id);
    if (name !== 'skill') {
      await team.event('conversation.recovered');
      if (age > 0) await team.reaches('paused').then(() => team.resume());
    }
    await user?.(team);
    await team.reaches('idle');
    expect([team.state.approvals, team.state.requests]).toEqual([[], []]);
    const heard = (agent) =>
      muster.model
        .requestsOf(agent)
        .flatMap((request) => (caseOf(request) === name ? request.text : []))
        .join();
    end(team, { has, heard });
  }

  const faults = await Promise.all(
    Object.entries(cases).map(([name, each]) => carryOn(name, each).catch((error) => `${name}: ${error.message}`)),
  );
  expect(faults.filter(Boolean)).toEqual([]);
});

test.for(['sqlite', 'postgres'])(
  'on %s, a viewer finds nothing of a rewound first message',
  async (database, context) => {
    const { muster, api, listings } = await startOnFixture(database, DAY_MS, context);
    const { id, title } = listings.find(({ shared }) => shared);
    expect(title).toBe('The yak');

    const { token } = await api('/tokens', {
      method: 'POST',
      body: JSON.stringify({ name: 'Vera', access: 'viewer' }),
    });
    const get = async (path) =>
      (await fetch(`${muster.url}/api${path}`, { headers: { authorization: `Bearer ${token}` } })).text();
    const seen = [
      await get('/conversations'),
      await get('/search?q=The'),
      await get(`/conversations/${id}/export?format=jsonl`),
      await get(`/conversations/${id}/export?format=markdown`),
      JSON.stringify((await watch(muster.connect({ token }), id, 0)).frames),
      JSON.stringify((await watch(muster.connect({ token }), id)).frames),
    ];
    for (const text of seen) {
      expect(text).toContain('The yak');
      expect(text).not.toContain('zebra');
    }
    expect(JSON.parse(await get('/search?q=zebra')).hits).toEqual([]);
    expect((await api('/search?q=zebra')).hits).toMatchObject([{ conversation: id, title: 'The yak' }]);
  },
);

test('the costs of each conversation add up to what it has spent', async (context) => {
  const { muster, api, listings } = await startOnFixture('sqlite', DAY_MS, context);
  const costs = [];
  for (const { id } of listings) {
    const { state } = await muster.watch(id);
    costs.push(await api(`/conversations/${id}/costs`));
    expect(costs.at(-1).usage).toMatchObject({ input: state.usage.input, output: state.usage.output });
  }
  expect(costs.flatMap(({ agents }) => agents).some(({ tasks }) => tasks[0]?.usage.input > 0)).toBe(true);
});
