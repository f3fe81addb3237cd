import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assign, call, hang, thenNotes, times } from '../../support/model.ts';
import { API_KEY, roleFile, startMuster, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { diligent, doubt, ends, menu, pass, pathOf, reject, report, startFlow } from './support.ts';

const REVIEWER = 'Workflow Reviewer_1';
const write = (path, content) => call('write_file', { path, content });
const reviewerRole = (header) => ({
  'reviewer.md': roleFile('Workflow Reviewer', header).replace('workflow reviewer', 'workflow-reviewer'),
});
const first =
  (...replies) =>
  (request) =>
    replies[request.step] ?? diligent(request);

test('a reviewer sees the condition, the reports, the results and the real diff, without secrets', async () => {
  const work = [
    call('read_file', { path: 'notes.md' }),
    call('edit_file', { path: 'notes.md', old_text: 'Version 1', new_text: 'Version 2' }),
    assign('Count', { wait: true }),
  ];
  const { team, model } = await startFlow({
    files: { 'notes.md': `Version 1\nkey ${API_KEY}\n` },
    script: { leader: first(['Thinking aloud.', ...work], report('All sourced.')), Worker_1: ['Seven commits'] },
  });
  await menu(team);
  const [{ text }] = model.requestsOf(REVIEWER);
  for (const part of ['Every claim has a source', 'Write the notes', 'All sourced.', 'Seven commits'])
    expect(text).toContain(part);
  expect(text).toContain('-Version 1\n+Version 2');
  expect(text).not.toContain(API_KEY);
  expect(text).not.toContain('Thinking aloud');
});

test('the diff holds only what no review has passed, and is bounded', async () => {
  const lines = (name) => times(2000, (index) => `${name} ${index}\n`).join('');
  const large = times(8, (index) => write(`large${index}.txt`, lines(index)));
  const drafts = [[write('early.txt', 'Early\n')], [...large, write('small.txt', 'Small\n')]];
  const leader = ({ last }) => (last.includes('then call report_stage') ? [...drafts.shift(), report()] : 'Noted.');
  const { team, model } = await startFlow({ script: { leader } });
  await menu(team).then(() => team.send('draft'));
  await menu(team, 2);
  const [{ text }] = model.requestsOf('Workflow Reviewer_2');
  expect(text).toMatch(/"large7.txt" \(added, \+2000 -0\).*Only part fits.*\+Small/s);
  expect(text).not.toContain('early.txt');
  expect(text.length).toBeLessThan(56_000);
});

test('a reviewer can change nothing, even in an unrestricted conversation, and its cost counts', async (context) => {
  needs(context, 'bwrap', 'sandbox-exec');
  const tries = [
    write('a.txt', 'x'),
    call('run_command', { command: 'echo looked; touch b.txt' }),
    call('run_command', { command: 'touch c.txt', escalate: 'to write' }),
    assign('Write d.txt'),
  ];
  const usage = { prompt_tokens: 1_000_000, completion_tokens: 5 };
  const { muster, team, model } = await startFlow({
    create: { permissions: 'unrestricted' },
    roles: reviewerRole(''),
    script: { [REVIEWER]: [tries, [pass(), { usage }]] },
  });
  await menu(team);
  expect(model.requestsOf(REVIEWER)[0].tools.sort()).toEqual([
    'list_files',
    'read_file',
    'run_command',
    'search_files',
    'verdict',
  ]);
  expect(model.requestsOf(REVIEWER)[1].last).toContain('looked');
  expect(team.all('tool.finished', { agent: REVIEWER }).map(({ outcome }) => outcome)).toEqual([
    'error',
    'error',
    'denied',
    'error',
    'ok',
  ]);
  expect(readdirSync(muster.workspace).filter((name) => name.endsWith('.txt'))).toEqual([]);
  expect(team.state.spent).toBeGreaterThan(1_000_000);
});

test('a reviewer’s command ends at its command_timeout', async (context) => {
  needs(context, 'bwrap', 'sandbox-exec');
  const { team, model } = await startFlow({
    roles: reviewerRole('command_timeout: 0.5'),
    script: { [REVIEWER]: [call('run_command', { command: 'sleep 100', timeout: 200 }), pass()] },
  });
  await menu(team);
  expect(model.requestsOf(REVIEWER)[1].last).toContain('Timed out after 0.5 s. Your role allows no longer.');
});

test('with review_mode readonly, a reviewer runs no commands', async () => {
  const { team, model } = await startFlow({ header: 'review_mode: readonly' });
  await menu(team);
  expect(model.requestsOf(REVIEWER)[0].tools.sort()).toEqual(['list_files', 'read_file', 'search_files', 'verdict']);
});

test.each([
  ['an outage', () => ({ status: 500, headers: { 'retry-after': '0' } }), '', 'provider is down'],
  ['a timeout', () => hang(), 'timeout: 0.5', 'timeout'],
  ['its round limit', ({ step }) => call('list_files', { pattern: `${step}` }), 'max_turns: 2', 'max_turns'],
  ['words without a verdict', () => 'PASS', '', 'gave no verdict'],
  ['doubt', () => doubt('I cannot tell'), '', 'I cannot tell'],
])('after %s the user is asked, and it is neither a pass nor a rejection', async (_, replies, header, why) => {
  const { team } = await startFlow({ roles: reviewerRole(header), script: { [REVIEWER]: replies } });
  const { approval, reason } = await team.event('approval.requested');
  await team.reaches('needs_user');
  expect(reason).toContain(why);
  expect([pathOf(team).at(-1), team.all('stage.judged')]).toEqual(['check', []]);
  await team.decide({ approval, allow: true });
  await menu(team);
});

test('the user’s verdict outlasts a kill, and a refusal goes back with their comment', async () => {
  const { muster, team, model } = await startFlow({ script: { [REVIEWER]: [{ status: 400 }] } });
  const { approval } = await team.event('approval.requested');
  await muster.restart();
  await team.decide({ approval, allow: false, comment: 'Add dates' });
  await menu(team);
  expect(model.requestsOf('leader').at(-1).text).toContain('(1 of 2): Add dates');
  expect(team.all('approval.requested')).toHaveLength(1);
});

test('leaving withdraws the request for the user’s verdict', async () => {
  const { team } = await startFlow({ script: { [REVIEWER]: [{ status: 400 }] } });
  await team.event('approval.requested');
  await team.send('/workflow leave');
  await ends(team, 'left');
  expect([team.state.approvals, team.all('stage.judged')]).toEqual([[], []]);
});

async function startGoal(script, create) {
  const muster = await startMuster({ script: { leader: () => 'Finished.', ...script } });
  const team = await muster.create(create);
  await team.send('/goal The poem has a title');
  return { team, model: muster.model };
}

test('a goal sends the team back until it is met', async () => {
  const { team, model } = await startGoal({
    leader: ['Finished.', write('poem.txt', 'Rain\n'), 'Titled.'],
    'Goal Reviewer_1': [reject('There is no poem')],
    'Goal Reviewer_2': [pass('It is called Rain')],
  });
  await team.reaches('idle');
  expect(model.requestsOf('Goal Reviewer_1')[0].text).toMatch(/no change to any file.*The poem has a title/s);
  expect(model.requestsOf('leader')[1].last).toContain('There is no poem');
  expect(model.requestsOf('Goal Reviewer_2')[0].text).toMatch(/\+Rain.*Titled/s);
  expect(team.all('goal.state').at(-1)).toMatchObject({ status: 'met', reason: 'It is called Rain' });
  expect(team.all('conversation.state', { state: 'idle' })).toHaveLength(1);
});

test('a blocked goal ends the work', async () => {
  const { team, model } = await startGoal({ 'Goal Reviewer_1': [doubt('Which poem?')] });
  await team.reaches('idle');
  expect(team.all('goal.state').at(-1)).toMatchObject({ status: 'blocked', reason: 'Which poem?' });
  expect(model.requests).toHaveLength(2);
});

test('a goal pauses when the reviewers have spent the budget, and can be dropped', async () => {
  const usage = { prompt_tokens: 40_000, completion_tokens: 5 };
  const { team } = await startGoal({ '*': () => [reject('Not yet'), { usage }] }, { budget: { tokens: 100_000 } });
  expect((await team.reaches('paused')).reason).toContain('budget of 100,000');
  expect(team.all('review.finished')).toHaveLength(3);
  await team.send('/goal');
  await team.resume({ budget: { tokens: 1e6 } });
  await team.reaches('idle');
  expect([team.state.goal.status, team.all('review.started').length]).toEqual(['dropped', 3]);
});

test('the user judges a goal whose reviewer has failed', async () => {
  const { team } = await startGoal({ 'Goal Reviewer_1': [{ status: 400 }] });
  const { approval } = await team.event('approval.requested');
  expect(team.state.goal.status).toBe('active');
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  expect(team.state.goal.status).toBe('met');
});

async function startEscalation(verdict) {
  const started = await startTeam({
    create: { permissions: 'auto' },
    script: {
      leader: thenNotes(call('run_command', { command: 'touch ran', escalate: 'It needs the network' })),
      'Approval Reviewer_1': [verdict],
    },
  });
  return { ...started, hasRun: () => existsSync(join(started.muster.workspace, 'ran')) };
}

test.each([
  [true, pass(), 'Exit code 0'],
  [false, reject('Nobody asked for it'), 'Nobody asked for it'],
])('in mode auto a reviewer decides, and the user is not needed (allow: %s)', async (allow, verdict, told) => {
  const { team, model, hasRun } = await startEscalation(verdict);
  await team.reaches('idle');
  const [request] = model.requestsOf('Approval Reviewer_1');
  expect(request.text).toMatch(/touch ran.*"Go"/s);
  expect(request.tools).not.toContain('run_command');
  expect(team.all('approval.decided')).toMatchObject([{ allow, by: 'reviewer' }]);
  expect(model.requestsOf('leader')[1].last).toContain(told);
  expect([hasRun(), team.all('conversation.state', { state: 'needs_user' })]).toEqual([allow, []]);
});

test.each([
  ['doubt', doubt('It may be unwanted')],
  ['a failure', { status: 400, error: 'It may be unwanted' }],
])('in mode auto %s goes to the user', async (_, verdict) => {
  const { team, hasRun } = await startEscalation(verdict);
  await team.reaches('needs_user');
  const [{ approval, reason }] = team.state.approvals;
  expect([reason, hasRun()]).toEqual([expect.stringContaining('It may be unwanted'), false]);
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  expect(hasRun()).toBe(true);
});

test('leaving mode auto takes an approval from its reviewer', async () => {
  const { team } = await startEscalation(hang('Weighing'));
  await team.streams('Weighing');
  await team.request('configure', { permissions: 'ask' });
  await team.reaches('needs_user');
  expect(team.state.reviews).toEqual([]);
});

test('an approval reviewer sees what the user told the member that asks', async () => {
  const escalation = call('run_command', { command: 'true', escalate: 'To publish' });
  const { team, model } = await startTeam({
    create: { permissions: 'auto' },
    script: {
      leader: thenNotes(assign('Build')),
      Worker_1: [hang('Building'), escalation, 'Published'],
      '*': () => pass(),
    },
  });
  await team.streams('Building');
  await team.send('Publish it too', { to: 'Worker_1' });
  await team.reaches('idle');
  expect(model.requestsOf('Approval Reviewer_1')[0].text).toMatch(/to Worker_1, oldest first:\n- "Publish it too"/);
});

test('a reviewer still sees the user’s request after many later messages', async () => {
  const { team, model } = await startFlow();
  for (let count = 1; count <= 6; count++) await menu(team, count).then(() => team.send('draft'));
  await menu(team, 7);
  expect(model.requestsOf('Workflow Reviewer_7')[0].text).toContain('Write release notes');
});
