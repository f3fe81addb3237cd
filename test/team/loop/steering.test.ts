import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { assign, call, gate, hang, thenNotes, times } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';
import { isRunning, pidOf, slowCommand } from '../../support/processes.ts';

const create = { permissions: 'unrestricted' };
const run = (command) => call('run_command', { command });
const outcomes = (team, agent = 'leader') => team.all('tool.finished', { agent }).map(({ outcome }) => outcome);

describe('scenario 4', () => {
  test('a correction skips the calls lined up, moves the running one to the background, and reaches the leader', async () => {
    const { muster, team, model } = await startTeam({
      create,
      script: {
        leader: thenNotes(assign('Run five')),
        Worker_1: [times(5, (index) => run(slowCommand(`c${index}`))), 'Understood.', 'The real result.'],
      },
    });
    const pid = await pidOf(muster.workspace, 'c0');
    await team.until(() => team.frames.some(({ type, text }) => type === 'output' && text.includes('c0 began')));
    await team.send('Only the first, please', { to: 'worker_1' });
    await team.event('agent.state', { agent: 'Worker_1', state: 'waiting' });

    expect(outcomes(team, 'Worker_1').sort()).toEqual(['interrupted', ...times(4, () => 'skipped')]);
    expect(team.all('tool.started', { agent: 'Worker_1' })).toHaveLength(1);
    expect(model.requestsOf('Worker_1')[1].last).toMatch(/c0 began.*from="user".*Only the first, please/s);
    expect(isRunning(pid)).toBe(true);

    writeFiles(muster.workspace, { 'c0.go': '' });
    await team.reaches('idle');
    expect(model.requestsOf('Worker_1')[2].last).toContain('c0 ended');
    expect(readdirSync(muster.workspace).sort()).toEqual(['c0.go', 'c0.pid']);
    expect(model.requestsOf('leader').at(-1).last).toContain('Only the first, please');
    expect(team.all('message.queued', { kind: 'result' }).map(({ text }) => text)).toEqual(['The real result.']);
  });

  test('a message to the leader ends its wait and leaves the member untouched', async () => {
    const finish = gate();
    const { team, model } = await startTeam({
      script: {
        leader: [assign('Dig', { wait: true }), 'It is digging.', 'It has dug.'],
        Worker_1: [{ text: 'Digging', until: finish, more: ' done.' }],
      },
    });
    await team.streams('Digging');
    await team.send('How is it going?');
    await team.event('round.finished', { text: 'It is digging.' });
    expect(model.requestsOf('leader')[1].last).toMatch(/T1 from Worker_1 will arrive later.*How is it going\?/s);
    finish.open();
    await team.reaches('idle');
    expect(team.all('round.finished', { agent: 'Worker_1' })).toMatchObject([
      { text: 'Digging done.', interrupted: false },
    ]);
    expect(model.requestsOf('leader')[2].last).toContain('Digging done.');
  });
});

describe('scenario 5', () => {
  test('a stop during text keeps the partial text, and resume carries on', async () => {
    const { team, model } = await startTeam({ script: { leader: [hang('Once upon'), 'a time.'] } });
    await team.streams('Once upon');
    await team.stop();
    await team.reaches('paused');
    expect(team.all('round.finished')).toMatchObject([
      { text: 'Once upon', interrupted: true, usage: { estimated: true } },
    ]);
    await expect.poll(() => model.requests[0].aborted).toBe(true);
    await team.resume();
    await team.reaches('idle');
    expect(model.requests[1].body.messages.at(-2).content).toBe('Once upon\n[interrupted]');
  });

  test('a stop before the first token leaves a valid history', async () => {
    const { team, model } = await startTeam({ script: { leader: [hang(), 'Here.'] } });
    await expect.poll(() => model.requests.length).toBe(1);
    await team.stop({ agent: 'leader' });
    await team.reaches('idle');
    await team.send('Again');
    await team.event('round.finished', { text: 'Here.' });
    expect(model.requests[1].text).toMatch(/Go.*Again/s);
  });

  test('a call that is still being streamed never runs, even if its arguments look whole', async () => {
    const calls = [call('write_file', { path: 'a.txt', content: 'x' }), call('write_file', '{"path": "b.tx')];
    const { muster, team, model } = await startTeam({ script: { leader: [[...calls, hang()], 'Stopped.'] } });
    await team.until(() => team.frames.some(({ channel, text }) => channel === 'tool' && text.includes('b.tx')));
    await team.stop();
    await team.send('Never mind');
    await team.reaches('idle');
    expect(readdirSync(muster.workspace)).toEqual([]);
    expect(outcomes(team)).toEqual([]);
    expect(model.requests[1].raw).not.toContain('a.txt');
  });

  test('a call that has not run is skipped, and its approval withdrawn', async () => {
    const { muster, team } = await startTeam({
      create: { permissions: 'ask' },
      script: { leader: [run('touch ran'), 'Fine.'] },
    });
    const { approval } = await team.event('approval.requested');
    await team.stop();
    await expect(team.decide({ approval, allow: true })).rejects.toThrow('not pending');
    await team.resume();
    await team.reaches('idle');
    expect(outcomes(team)).toEqual(['skipped']);
    expect(existsSync(join(muster.workspace, 'ran'))).toBe(false);
  });

  test('after an effect, each call has one truthful outcome and the command is killed', async () => {
    const calls = [call('write_file', { path: 'a.txt', content: 'x' }), run(slowCommand('slow')), run('touch never')];
    const { muster, team, model } = await startTeam({ create, script: { leader: [calls, 'Fine.'] } });
    const pid = await pidOf(muster.workspace, 'slow');
    await team.until(() => team.frames.some(({ type }) => type === 'output'));
    await team.stop();
    await team.resume();
    await team.reaches('idle');
    expect(outcomes(team).sort()).toEqual(['interrupted', 'ok', 'skipped']);
    expect(isRunning(pid)).toBe(false);
    expect(readdirSync(muster.workspace).sort()).toEqual(['a.txt', 'slow.pid']);
    expect(model.requests[1].last).toContain('slow began');
  });
});

test('a stopped team calls no model, and resume continues every interrupted agent', async () => {
  const { team, model } = await startTeam({
    script: { leader: thenNotes([assign('A'), assign('B')]), '*': [hang('Half'), 'Whole.'] },
  });
  await team.until(() => team.drafts.size === 2 && team.state.agents[0].state === 'waiting');
  await team.stop();
  await new Promise((resolve) => setTimeout(resolve, 300));
  expect(model.requests).toHaveLength(4);
  expect(team.state.paused).toBe('You stopped the team.');
  await team.resume();
  await team.reaches('idle');
  expect(team.all('message.queued', { kind: 'result', text: 'Whole.' })).toHaveLength(2);
});

test('stopping a member tells its assigner, and a user’s message reopens the task', async () => {
  const { team, model } = await startTeam({
    script: { leader: thenNotes(assign('Dig')), Worker_1: [hang('One metre down'), 'Going on.', 'Two metres.'] },
  });
  await team.streams('One metre');
  await team.stop({ agent: 'Worker_1' });
  await team.reaches('idle');
  expect(model.requestsOf('leader').at(-1).last).toMatch(
    /kind="failure" task="T1".*Stopped by the user.*One metre down/s,
  );

  await team.send('Carry on', { to: 'Worker_1' });
  expect(await team.event('message.queued', { kind: 'result' })).toMatchObject({ task: 'T1', text: 'Two metres.' });
  await team.reaches('idle');
});

test('a message for after the turn waits through tool rounds, and can be edited or withdrawn until then', async () => {
  const next = gate();
  const { team, model } = await startTeam({
    script: {
      leader: [[{ text: 'Busy', until: next }, call('list_files', { pattern: '*' })], 'First done.', 'Second done.'],
    },
  });
  await team.streams('Busy');
  const kept = await team.send('Then polsh', { when: 'after' });
  const dropped = await team.send('Then delete all', { when: 'after' });
  await team.request('edit', { message: kept.message, text: 'Then polish' });
  await team.request('withdraw', { message: dropped.message });
  next.open();
  await team.reaches('idle');
  expect(model.requests[1].text).not.toContain('Then');
  expect(model.requests[2].last).toContain('Then polish');
  expect(model.requests[2].text).not.toMatch(/polsh|delete all/);
  await expect(team.request('withdraw', { message: kept.message })).rejects.toThrow('already have been read');
});

test('a message to all interrupts everyone', async () => {
  const { team, model } = await startTeam({
    script: { leader: thenNotes([assign('A'), assign('B')], hang('Musing')), '*': [hang('Busy'), 'Heard.', 'Result.'] },
  });
  await team.until(() => team.drafts.size === 3);
  await team.send('Change of plan', { to: 'all' });
  await team.reaches('idle');
  expect(team.all('round.finished', { interrupted: true })).toHaveLength(3);
  for (const agent of ['leader', 'Worker_1', 'Worker_2'])
    expect(model.requestsOf(agent).at(-1).text).toContain('Change of plan');
});

test('a repeated send is applied once, across a restart too, and its id cannot carry other words', async () => {
  const { muster, team } = await startTeam({ script: { leader: () => 'Yes.' } });
  const { message } = await team.send('Once', { id: 'same' });
  await muster.restart();
  expect(await team.send('Once', { id: 'same' })).toMatchObject({ message });
  await expect(team.send('Twice', { id: 'same' })).rejects.toMatchObject({ code: 'conflict' });
  await team.reaches('idle');
  expect(team.all('message.queued', { from: 'user' }).map(({ text }) => text)).toEqual(['Go', 'Once']);
});

test('a background command does not hold up its agent, and its end wakes the leader', async () => {
  const { muster, team, model } = await startTeam({
    create,
    script: {
      leader: [call('run_command', { command: slowCommand('bg'), background: true }), 'Started.', 'It ended.'],
    },
  });
  await team.reaches('idle');
  expect(model.requests[1].last).toContain('bg began');
  writeFiles(muster.workspace, { 'bg.go': '' });
  await team.event('round.finished', { text: 'It ended.' });
  expect(model.requests[2].last).toContain('bg ended');
});

test('a command that was meant for the background is not awaited, however early the interrupt comes', async () => {
  const { muster, team } = await startTeam({
    create,
    script: {
      leader: thenNotes(assign('Serve')),
      Worker_1: [
        call('run_command', { command: slowCommand('server'), background: true }),
        ...times(3, () => 'It serves.'),
      ],
    },
  });
  await pidOf(muster.workspace, 'server');
  await team.send('Hello', { to: 'Worker_1' });
  await team.event('message.queued', { kind: 'result' });
});

test('a stop of the leader holds under every-round supervision, although it has progress to read', async () => {
  const { team, model } = await startTeam({
    create: { supervision: 'every-round' },
    script: {
      leader: [assign('Dig'), hang('Musing')],
      Worker_1: [
        async () => (await team.streams('Musing')) && ['Looking.', call('list_files', { pattern: '*' })],
        hang('Digging'),
      ],
    },
  });
  await team.streams('Digging');
  await team.stop({ agent: 'leader' });
  await team.event('agent.state', { agent: 'leader', state: 'waiting' });
  expect(model.requestsOf('leader')).toHaveLength(2);
});
