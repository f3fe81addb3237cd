import { expect, test } from 'vitest';
import { assign, call, times } from '../test/support/model.ts';
import { startMuster } from '../test/support/muster.ts';
import { report, runTurn, startMeasured, time } from './support/measure.ts';

const STEPS = 5;
const result = 'a few words that a member might report '.repeat(50);
const budget = { tokens: 1e12 };

const leaders = {
  // The cheapest way without `after`: each result is copied into the next task, in the call that it wakes.
  'one at a time': ({ step }) =>
    step < STEPS
      ? assign(`Do step ${step + 1}.${step > 0 ? ` The last step gave: ${result}` : ''}`, { wait: true })
      : 'Done.',
  after: ({ step }) =>
    step > 0
      ? 'Done.'
      : times(STEPS, (index) =>
          assign(`Do step ${index + 1}.`, { after: index > 0 ? [`T${index}`] : [], wait: index === STEPS - 1 }),
        ),
};

test('a five-task chain', async () => {
  const rows = [];
  for (const [way, leader] of Object.entries(leaders)) {
    const team = await (await startMuster({ script: { leader, '*': () => result } })).create();
    await team.send('Go');
    await team.reaches('idle');
    expect(team.state.tasks.map(({ state }) => state)).toEqual(times(STEPS, () => 'done'));
    const rounds = team.all('round.finished', { agent: 'leader' });
    rows.push({
      way,
      'leader calls': rounds.length,
      'leader prompt tokens': rounds.reduce((sum, { usage }) => sum + usage.input, 0),
      'team prompt tokens': team.state.usage.input,
    });
  }
  report('A five-task chain, at four characters a token', rows);
});

/** Ten members, each with a chain of tasks, all assigned at once. Each task writes, as real work would. */
test('a board of 1,000 tasks', async () => {
  const MEMBERS = 10;
  const rows = [];
  for (const tasks of [250, 1000]) {
    const board = times(tasks, (index) =>
      index < MEMBERS
        ? assign(`Task ${index}`)
        : assign(`Task ${index}`, { to: `Worker_${(index % MEMBERS) + 1}`, after: [`T${index + 1 - MEMBERS}`] }),
    );
    const muster = await startMeasured({
      env: { MUSTER_CONTEXT_WINDOW: '1000000' },
      script: {
        leader: ({ step }) => (step === 0 ? board : 'Noted.'),
        '*': ({ agent, step }) =>
          step % 2 ? 'Written.' : call('write_file', { path: `${agent}/${step}`, content: 'x' }),
      },
    });
    const connection = muster.connect();
    const { conversation } = await connection.request('create', { budget });
    const { wallMs, cpuMs } = await muster.measure(() => runTurn(connection, conversation, 'Go'));
    let viewer;
    const openMs = await time(async () => {
      viewer = await muster.watch(conversation, { after: undefined });
    });
    expect(viewer.state.tasks.filter(({ state }) => state === 'done')).toHaveLength(tasks);
    rows.push({ tasks, 'wall ms': wallMs, 'server CPU ms': cpuMs, 'CPU ms a task': cpuMs / tasks, 'open ms': openMs });
  }
  report('A board, from assignment until all is done', rows);
});
