import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { assign, call, gate, hang, thenNotes, times } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';
import { slowCommand } from '../../support/processes.ts';

const writes = ({ agent, step }) => call('write_file', { path: `${agent}-${step}.txt`, content: 'x' });
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

describe('scenario 8', () => {
  test('three agents that pass questions round for ever are paused with a reason, and can be resumed', async () => {
    const { team } = await startTeam({
      script: {
        leader: thenNotes(times(3, () => assign('Discuss'))),
        '*': ({ agent, step }) => call('ask', { to: `Worker_${(agent.at(-1) % 3) + 1}`, question: `Wording ${step}?` }),
      },
    });
    expect((await team.reaches('paused')).reason).toMatch(/3\d messages without progress/);
    await team.resume();
    await team.until(() => team.all('conversation.state', { state: 'paused' }).length === 2);
    expect(team.all('message.queued', { kind: 'question' }).length).toBeGreaterThanOrEqual(60);
  });

  test('twenty review rounds with real edits complete', async () => {
    const { team } = await startTeam({
      script: {
        leader: ({ step }) =>
          step === 40
            ? 'Approved.'
            : call('assign', { to: step < 2 ? 'worker' : `Worker_${(step % 2) + 1}`, task: 'Next', wait: true }),
        Worker_1: (request) => (request.step % 2 === 0 ? writes(request) : 'Edited.'),
        Worker_2: () => 'Needs work.',
      },
    });
    await team.event('round.finished', { text: 'Approved.' });
  });

  test('sixteen members that each answer once in text complete', async () => {
    const { team } = await startTeam({
      script: { leader: thenNotes(times(16, () => assign('Opine'))), '*': ['An opinion.'] },
    });
    await team.reaches('idle');
    expect(team.all('message.queued', { kind: 'result' })).toHaveLength(16);
  });
});

test('scenario 9: a looping team pauses within a round of its budget, through missing usage and a restart', async () => {
  const usage = { prompt_tokens: 2000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 1000 } };
  const restarted = gate();
  const { muster, team, model } = await startTeam({
    create: { budget: { tokens: 60_000 } },
    script: {
      leader: thenNotes(times(5, () => assign('Loop'))),
      '*': (request) => [
        writes(request),
        { usage: request.step === 1 ? null : usage, until: request.step === 3 && restarted },
      ],
    },
  });
  await team.until(() => model.requests.filter(({ step }) => step === 3).length === 5);
  await muster.restart();
  restarted.open();
  expect((await team.reaches('paused')).reason).toMatch(/of its budget of 60,000/);
  await team.until(() => team.state.agents.every(({ round }) => !round));

  const rounds = team.all('round.finished');
  const spent = rounds.reduce((sum, { usage }) => sum + usage.input - 0.9 * usage.cached + usage.output, 0);
  expect(rounds).toHaveLength(model.requests.length);
  expect(rounds.every(({ usage }) => usage.input > 0)).toBe(true);
  expect(rounds.filter(({ usage }) => usage.estimated)).toHaveLength(10);
  expect(team.state.spent).toBe(spent);
  expect(spent).toBeGreaterThanOrEqual(60_000);
  expect(spent).toBeLessThan(60_000 + 2100);

  await team.send('More');
  await team.until(() => team.all('conversation.state', { state: 'paused' }).length === 2);
  expect(model.requests).toHaveLength(rounds.length);
  await team.resume({ budget: { tokens: 70_000 } });
  await team.until(() => team.state.paused?.includes('70,000'));
});

test('the default budget is renewed when the user resumes', async () => {
  const { team, model } = await startTeam({
    settings: { limits: { unattendedTokens: 3000 } },
    script: { leader: (request) => [writes(request), { usage: { prompt_tokens: 1000, completion_tokens: 0 } }] },
  });
  await team.reaches('paused');
  expect(model.requests).toHaveLength(3);
  await team.resume();
  await team.until(() => team.all('conversation.state', { state: 'paused' }).length === 2);
  expect(model.requests).toHaveLength(6);
});

test('the same call with the same result is warned of at three and stopped at five', async () => {
  const { team, model } = await startTeam({
    files: { 'a.txt': 'same' },
    script: { leader: thenNotes(assign('Look')), Worker_1: () => call('read_file', { path: 'a.txt' }) },
  });
  await team.reaches('idle');
  expect(model.requestsOf('Worker_1').map(({ last }) => last.includes('Warning'))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
  expect(team.all('message.queued', { kind: 'failure' })[0].text).toContain('same call with the same result 5 times');
});

test('polling a live command is not a loop', async () => {
  const poll = call('read_file', { path: 'output:C1-1' });
  const { team } = await startTeam({
    create: { permissions: 'unrestricted' },
    script: {
      leader: [
        call('run_command', { command: slowCommand('bg'), background: true }),
        ...times(7, () => poll),
        'Enough.',
      ],
    },
  });
  await team.reaches('idle');
  expect(team.all('tool.finished', { tool: 'read_file', outcome: 'ok' })).toHaveLength(7);
});

test('max_turns fails a member with its work so far, and pauses a leader until it is resumed', async () => {
  const { team, model } = await startTeam({
    roles: { 'lead.md': roleFile('Lead', 'delegates: "*"\nmax_turns: 2') },
    create: { role: 'lead' },
    script: {
      leader: [assign('Loop', { wait: true, max_turns: 3 }), writes, 'Done.'],
      Worker_1: (request) => [`Step ${request.step}.`, writes(request)],
    },
  });
  expect((await team.reaches('paused')).reason).toBe('leader reached its max_turns of 2 model calls.');
  expect(model.requestsOf('Worker_1')).toHaveLength(3);
  expect(model.requestsOf('leader')[1].last).toMatch(/max_turns of 3.*Step 2\./s);
  await team.resume();
  await team.reaches('idle');
});

test('a timeout stops a member and its delegates, but not for time spent on a person or paused', async () => {
  const { team } = await startTeam({
    roles: { 'foreman.md': roleFile('Foreman', 'delegates: [worker]') },
    script: {
      leader: thenNotes(call('assign', { to: 'foreman', task: 'Hurry', timeout: 2 })),
      Foreman_1: [assign('Dig', { wait: true })],
      Worker_1: [call('ask', { to: 'user', question: 'Where?' }), hang('Digging'), hang('Still digging')],
    },
  });
  await team.reaches('needs_user');
  await sleep(2100);
  await team.send('Here', { to: 'Worker_1' });
  await team.streams('Digging');
  await team.stop();
  await sleep(2100);
  await team.resume();
  await team.streams('Still digging');
  await team.reaches('idle');
  expect(team.all('agent.stopped')).toMatchObject([
    { agent: 'Worker_1' },
    { agent: 'Foreman_1', reason: 'Foreman_1 reached its timeout of 2 seconds.' },
  ]);
});

test('roster size and depth are refused with their cause, and a raised limit applies on the next message', async () => {
  const nest = call('assign', { to: 'nest', task: 'Go down', wait: true });
  const { muster, team, model } = await startTeam({
    settings: { limits: { liveMembers: 3, depth: 2 } },
    roles: { 'nest.md': roleFile('Nest', 'delegates: [nest]') },
    script: {
      leader: [
        nest,
        [assign('Third', { wait: true }), assign('Fourth', { wait: true })],
        'Full.',
        assign('Fourth', { wait: true }),
        'Done.',
      ],
      '*': ({ agent, step }) => (agent.startsWith('Nest') && step === 0 ? nest : 'Up.'),
    },
  });
  await team.reaches('idle');
  expect(model.requestsOf('Nest_2')[1].last).toContain('limited to 2 levels');
  expect(model.requestsOf('leader')[2].last).toContain('limit of 3 members');

  writeFiles(muster.data, { 'settings.json': '{"limits": {"liveMember": 4}}' });
  await expect(team.resume()).rejects.toThrow(/settings\.json.*liveMember/);
  writeFiles(muster.data, { 'settings.json': '\uFEFF{"limits": {"liveMembers": 4}}\r\n' });
  await team.send('Again');
  await team.event('agent.spawned', { agent: 'Worker_2' });
  await team.reaches('idle');
});
