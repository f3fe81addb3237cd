import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { call, gate, hang, thenNotes, times } from '../../support/model.ts';
import { prepare, startMuster } from '../../support/muster.ts';
import {
  diligent,
  ends,
  FLOW_PATH,
  menu,
  NODES,
  pass,
  pathOf,
  reject,
  report,
  startFlow,
  workflowFile,
} from './support.ts';

const TO_BRANCH = ['begin', 'draft', 'check', 'route'];
const choosing = (route) => (request) =>
  /No answer will come|kind="answer"/.test(request.last) ? report('It fits.', route) : diligent(request);

test.each([
  ['bug-fix-triage', 'fix', 'reproduce diagnose triage fix verify'],
  ['bug-fix-triage', 'write-up', 'reproduce diagnose triage write-up'],
  ['code-review-pipeline', 'fix', 'scope inspect confirm route fix recheck'],
  ['feature-development', 'document', 'plan build review route document'],
  ['research-report', '', 'frame gather write check'],
])('%s runs to its end (%s)', async (workflow, route, path) => {
  const script = { leader: diligent, 'Code Reviewer_1': ['One finding.'], '*': () => pass() };
  const team = await (await startMuster({ script })).create({ workflow });
  expect(pathOf(team)).toEqual([]);
  await team.send('Go');
  if (route) await menu(team).then(() => team.send(route));
  await ends(team);
  expect(pathOf(team).join(' ')).toBe(`begin ${path} done DONE`);
});

test('the leader is given each stage on entering it, and the user picks the route, round a loop too', async () => {
  const { team, model } = await startFlow();
  expect((await menu(team)).choices).toContainEqual({ value: 'migrate', label: 'Upgrade guide', hint: 'Things break' });
  await team.reaches('needs_user');
  const [first] = model.requestsOf('leader');
  expect(first.text).toMatch(/Write release notes.*Mind the gap.*Write the notes.*Cite commits/s);
  expect(first.text).not.toContain('Write upgrade steps');
  await team.send('draft');
  await menu(team, 2);
  await team.send('upgrade GUIDE');
  await ends(team);
  expect(pathOf(team)).toEqual([...TO_BRANCH, 'draft', 'check', 'route', 'migrate', 'done', 'DONE']);
});

test('at a branch, free words go to the leader, which has the routes to choose from', async () => {
  const { team, model } = await startFlow({ script: { leader: choosing('done') } });
  await menu(team);
  await team.send('Nothing broke, I think');
  await ends(team);
  expect(model.requestsOf('leader').find(({ last }) => last.includes('I think')).text).toContain(
    'done: Nothing breaks',
  );
  expect(pathOf(team)).toEqual([...TO_BRANCH, 'done', 'DONE']);
});

test('the leader cannot pick a route while the user is being asked, or skip a stage unseen', async () => {
  const twice = [report('One.'), report('Two.')];
  const nodes = NODES.with(2, 'id: check, goal: Check it, next: route');
  const { team } = await startFlow({ nodes, script: { leader: thenNotes(twice, report(), report('Mine.', 'done')) } });
  await team.until(() => team.all('tool.finished').length === 4);
  expect(team.all('tool.finished').map(({ outcome }) => outcome)).toEqual(['ok', 'error', 'ok', 'error']);
  expect(pathOf(team)).toEqual(TO_BRANCH);
});

test('unattended, the leader picks the route', async () => {
  const { launch } = await prepare({
    files: { [FLOW_PATH]: workflowFile(NODES) },
    script: { leader: choosing('migrate'), '*': () => pass() },
  });
  const { code, stdout } = await launch(['run', 'Notes', '--workflow', 'flow', '--json']).ended;
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).event);
  expect(code).toBe(0);
  expect(events.filter(({ type }) => type === 'workflow.state').map(({ node }) => node)).toEqual([
    ...TO_BRANCH,
    'migrate',
    'done',
    'done',
  ]);
});

test('a rejection returns with its reasons, and reaching max_rejects fails the run', async () => {
  const script = {
    'Workflow Reviewer_1': [reject('No source for line 2')],
    'Workflow Reviewer_2': [reject('Still none')],
  };
  const { team, model } = await startFlow({ script });
  await ends(team, 'failed');
  expect(pathOf(team)).toEqual(['begin', 'draft', 'check', 'draft', 'check', 'FAILED']);
  expect(model.requestsOf('leader').at(-1).text).toMatch(/\(1 of 2\): No source for line 2.*has failed.*Still none/s);
});

test('only rejections in a row count', async () => {
  const script = { 'Workflow Reviewer_1': [reject('No')], 'Workflow Reviewer_3': [reject('No')] };
  const { team } = await startFlow({ script });
  await menu(team).then(() => team.send('draft'));
  await menu(team, 2).then(() => team.send('done'));
  await ends(team);
  expect(team.all('stage.judged').map(({ pass }) => pass)).toEqual([false, true, false, true]);
});

const WITH_ROLES = [
  NODES[0],
  'id: draft, role: worker, goal: Write the notes, next: check',
  'id: check, kind: review, prompt: Good, next: polish, reject_to: draft',
  'id: polish, role: worker, goal: Polish them, next: done',
  NODES[5],
];

test('a stage with a role goes to a member, back to the same one on a rejection, and its report to later stages', async () => {
  const script = {
    Worker_1: ['Draft one', 'Draft two'],
    Worker_2: ['Polished'],
    'Workflow Reviewer_1': [reject('Thin')],
  };
  const { team, model } = await startFlow({ nodes: WITH_ROLES, script });
  await ends(team);
  expect(model.requestsOf('Worker_1')[0].text).toMatch(/Write the notes.*Write release notes/s);
  expect(model.requestsOf('Worker_1')[1].last).toContain('Thin');
  expect(model.requestsOf('Worker_2')[0].text).toContain('Draft two');
  expect(model.requestsOf('leader')).toHaveLength(2);
  expect(model.requestsOf('leader')[1].text).toContain('Polished');
});

test('a stage falls to a first agent that may not assign to its role', async () => {
  const { team } = await startFlow({ nodes: WITH_ROLES, create: { role: 'brainstormer' } });
  await ends(team);
  expect(team.all('agent.spawned', { role: 'worker' })).toEqual([]);
});

test('a stage whose member fails falls to the leader', async () => {
  const leader = (request) => (request.last.includes('kind="failure"') ? report('I did it.') : 'Noted.');
  const { team } = await startFlow({
    nodes: WITH_ROLES,
    script: { leader, Worker_1: [{ status: 400 }], Worker_2: ['Polished'] },
  });
  await ends(team);
  expect(team.all('stage.reported').map(({ summary }) => summary)).toEqual(['I did it.', 'Polished']);
});

test('a run keeps the definition that it started with, across a restart too', async () => {
  const { muster, team, model } = await startFlow();
  await menu(team);
  writeFiles(muster.workspace, { [FLOW_PATH]: workflowFile(['id: a, kind: start, next: b', 'id: b, kind: end']) });
  await muster.restart();
  await team.send('migrate');
  await ends(team);
  expect(model.requestsOf('leader').at(-1).text).toContain('Write upgrade steps');
  await team.send('/workflow flow');
  await team.event('workflow.state', { node: 'b', status: 'done' });
});

test('a user can interrupt a stage, which stays open', async () => {
  const leader = [hang('Drafting'), 'Will do.', report(), ...Array(4).fill('Noted.')];
  const { team, model } = await startFlow({ script: { leader } });
  await team.streams('Drafting');
  await team.send('Keep it short');
  await menu(team);
  expect(model.requestsOf('leader')[1].last).toContain('Keep it short');
  expect(model.requestsOf('leader')[2].last).toContain('This stage is still open');
  expect(model.requestsOf('Workflow Reviewer_1')[0].text).toContain('Keep it short');
});

test('a stopped leader is not prodded until the user writes', async () => {
  const { team, model } = await startFlow({ script: { leader: thenNotes(hang('Drafting'), report()) } });
  await team.streams('Drafting');
  await team.stop({ agent: 'leader' });
  await team.reaches('idle');
  expect(model.requests).toHaveLength(1);
  await team.send('Go on');
  await menu(team);
});

test('attempts at a busy provider use up no max_stage_rounds', async () => {
  const leader = ({ step }) => (step === 0 ? { status: 429 } : 'Hm.');
  const { team, model } = await startFlow({ header: 'max_stage_rounds: 2', script: { leader } });
  await team.reaches('paused');
  expect(model.requests).toHaveLength(3);
});

test('a stage that is never reported pauses at max_stage_rounds', async () => {
  const { team, model } = await startFlow({ header: 'max_stage_rounds: 3', script: { leader: () => 'Hm.' } });
  expect((await team.reaches('paused')).reason).toContain('max_stage_rounds of 3');
  expect(model.requests).toHaveLength(3);
});

test.each([
  ['a stage', { leader: thenNotes(hang('Busy')) }],
  ['a review', { '*': () => hang('Busy') }],
  ['a branch', {}],
])('the user can leave at %s, and nothing of the workflow lingers', async (place, script) => {
  const { team } = await startFlow({ script });
  await (place === 'a branch' ? menu(team) : team.streams('Busy'));
  await expect(team.send('/workflow flow')).rejects.toThrow('Leave it first');
  await team.send('/workflow leave and just say hello');
  await ends(team, 'left');
  expect(team.state).toMatchObject({ requests: [], reviews: [], agents: [{ name: 'leader' }] });
  await expect(team.send('/workflow leave')).rejects.toThrow('No workflow is running');
});

test('the result of a stage that was left still wakes the leader', async () => {
  const until = gate();
  const { team, model } = await startFlow({ nodes: WITH_ROLES, script: { Worker_1: [{ text: 'Late draft', until }] } });
  await team.streams('Late draft');
  await team.event('round.finished', { agent: 'leader' });
  await team.send('/workflow leave');
  until.open();
  await ends(team, 'left');
  expect(model.requestsOf('leader').at(-1).last).toContain('Late draft');
});

test('only the first agent is told the names, and it can start one', async () => {
  const leader = (request) =>
    [call('assign', { to: 'worker', task: 'Look', wait: true }), call('start_workflow', { name: 'flow' })][
      request.step
    ] ?? diligent(request);
  const muster = await startMuster({
    files: { [FLOW_PATH]: workflowFile(NODES) },
    script: { leader, Worker_1: ['Seen'], '*': () => pass() },
  });
  const team = await muster.create();
  await expect(team.send('/workflow flaw')).rejects.toThrow(/no workflow "flaw".*flow/);
  await team.send('Use my workflow');
  await menu(team);
  expect(muster.model.requestsOf('leader')[0].text).toContain('feature-development, flow');
  expect(muster.model.requestsOf('Worker_1')[0].raw).not.toMatch(/feature-development|start_workflow/);
});

test('a run carries on after a kill in a stage, at a gate and at a branch', async () => {
  const leader = (request) => (request.step === 0 ? hang('Drafting') : diligent(request));
  const { muster, team } = await startFlow({ script: { leader, 'Workflow Reviewer_1': [hang('Reading'), pass()] } });
  await team.streams('Drafting');
  await muster.restart();
  await team.streams('Reading');
  await muster.restart();
  await menu(team);
  await muster.restart();
  await team.send('migrate');
  await ends(team);
  expect(pathOf(team)).toEqual([...TO_BRANCH, 'migrate', 'done', 'DONE']);
  expect(team.all('review.started')).toHaveLength(1);
});

test('the same summary of one stage after another is no repeat', async () => {
  const stages = times(6, (index) => `id: s${index}, goal: Do part ${index}, next: s${index + 1}`);
  const { team } = await startFlow({ nodes: ['id: begin, kind: start, next: s0', ...stages, 'id: s6, kind: end'] });
  await ends(team);
  expect(team.all('round.started').filter(({ warning }) => warning)).toEqual([]);
});
