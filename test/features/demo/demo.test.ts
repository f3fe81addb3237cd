import { spawnSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { startMuster } from '../../support/muster.ts';

const [ENGINEER, REVIEWER, RESEARCHER] = ['Full-Stack Engineer_1', 'Code Reviewer_1', 'Researcher_1'];

const testsPass = (team) => spawnSync(process.execPath, ['--test'], { cwd: team.state.workspace }).status === 0;
const saidBy = (team, agent) => team.all('round.finished', { agent }).map(({ text }) => text);
const streamed = (team) => [...team.drafts.values(), ...team.all('round.finished').map(({ text }) => text)].join();
const soon = (condition) => expect.poll(condition, { timeout: 120_000 });

async function begin(muster) {
  const team = await muster.create({ demo: true });
  await team.send('Write me a poem');
  return team;
}

async function decide(team, allow, before = () => {}) {
  await soon(() => team.state.approvals.length).toBe(1);
  before();
  await team.decide({ approval: team.state.approvals[0].approval, allow });
}

async function report(team) {
  await soon(() => team.state.state).toBe('idle');
  return saidBy(team, 'leader').at(-1);
}

async function untouched(muster) {
  const team = await begin(muster);
  expect(testsPass(team)).toBe(false);
  await decide(team, true);
  expect(await report(team)).toMatch(/^## The missing cent is back.*All 2 tests pass.*zero people.*receipt\.js/s);
  expect(testsPass(team)).toBe(true);
  expect(team.all('tool.finished').filter(({ outcome }) => outcome !== 'ok')).toEqual([]);
  expect(team.all('message.queued', { from: 'leader', to: ENGINEER, kind: 'answer' })).toHaveLength(1);
  expect(team.all('message.queued', { from: RESEARCHER, to: ENGINEER, kind: 'note' })).toHaveLength(1);

  await team.send('And now?');
  await soon(() => saidBy(team, 'leader').at(-1)).toMatch(/“And now\?”.*The demo is over/s);
}

async function interrupted(muster) {
  const team = await begin(muster);
  await soon(() => streamed(team)).toContain('Welcome');
  await team.send('Use *Rust*');
  await soon(() => streamed(team)).toContain('One gap');
  await team.send('Be quick', { to: REVIEWER });
  // This withdraws the request for approval, which is then made again.
  await soon(() => team.state.approvals.length).toBe(1);
  await team.send('Wait', { to: ENGINEER });
  await soon(() => team.all('approval.requested').length).toBe(2);
  await decide(team, true);

  expect(await report(team)).toMatch(/All 2 tests pass.*zero people/s);
  expect(saidBy(team, 'leader').join('\n')).toMatch(/^You said “Use \\\*Rust\\\*”.*I am a script/m);
  expect(team.all('message.queued', { from: REVIEWER, to: 'user' })[0].text).toContain('“Be quick”');
  expect(team.all('agent.spawned')).toHaveLength(4);
}

async function refused(muster) {
  const team = await begin(muster);
  await decide(team, false);
  const text = await report(team);
  expect(text).toContain('the change is untested');
  expect(text).not.toContain('tests pass');
}

async function failing(muster) {
  const team = await begin(muster);
  await decide(team, true, () => appendFileSync(join(team.state.workspace, 'split.test.js'), 'assert.fail();\n'));
  expect(await report(team)).toMatch(/did not end in a pass.*Exit code 1/);
}

async function engineerStopped(muster) {
  const team = await begin(muster);
  await soon(() => team.all('agent.spawned', { agent: ENGINEER }).length).toBe(1);
  await team.stop({ agent: ENGINEER });
  expect(await report(team)).toMatch(/^## The cent is still missing.*did not finish: “Stopped by the user/s);
}

async function restarted(muster) {
  const team = await begin(muster);
  await soon(() => team.all('message.queued', { kind: 'question' }).length).toBe(1);
  await team.stop();
  await team.resume();
  await soon(() => team.all('message.queued', { kind: 'answer' }).length).toBe(1);
  await muster.restart();
  await decide(team, true);
  expect(await report(team)).toContain('All 2 tests pass');
  expect(team.all('tool.started', { tool: 'edit_file' })).toHaveLength(1);
}

// The demo plays at a reader's pace, so all its courses run side by side.
test('the demo reports truthfully, whatever the user does', { timeout: 240_000 }, async () => {
  const env = { TMPDIR: tempFolder() };
  const [shared, own] = await Promise.all([startMuster({ env }), startMuster({ env })]);
  const courses = [untouched, interrupted, refused, failing, engineerStopped];
  await Promise.all([...courses.map((course) => course(shared)), restarted(own)]);
});
