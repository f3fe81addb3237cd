import { expect, test } from 'vitest';
import { assign, call, times } from '../test/support/model.ts';
import { startMuster } from '../test/support/muster.ts';
import { FLOW_PATH, pass, workflowFile } from '../test/team/process/support.ts';
import { converse, fetchText } from './support/drive.ts';
import { report, startMeasured } from './support/measure.ts';
import { commandCost, tenfold } from './support/tenfold.ts';

const STEPS = 5;
const result = 'a few words that a member might report '.repeat(50);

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
test('a board of tasks', () =>
  tenfold('tasks assigned at once', 100, async (tasks, note) => {
    const MEMBERS = 10;
    const board = times(tasks, (index) =>
      index < MEMBERS
        ? assign(`Task ${index}`)
        : assign(`Task ${index}`, { to: `Worker_${(index % MEMBERS) + 1}`, after: [`T${index + 1 - MEMBERS}`] }),
    );
    const muster = await startMeasured({
      env: { MUSTER_CONTEXT_WINDOW: '1000000' },
      settings: { limits: { unattendedTokens: 1e12 } },
      script: {
        leader: ({ body }) => (body.messages.length === 2 ? board : 'Noted.'),
        '*': ({ agent, step }) =>
          step % 2 ? 'Written.' : call('write_file', { path: `${agent}/${step}`, content: 'x' }),
      },
    });
    const { conversation, say } = await converse(muster);
    note('from assignment until all is done', 'WebSocket', await muster.cost(() => say('Go')));
    let viewer;
    const open = async () => {
      viewer = await muster.watch(conversation, { after: undefined });
    };
    note('open', 'WebSocket', await muster.cost(open));
    expect(viewer.state.tasks.filter(({ state }) => state === 'done')).toHaveLength(tasks);
    note('from assignment until all is done', 'terminal', await commandCost(muster, ['run', 'Go']));
  }));

/** The leader and members take the stages in turn, which uses `start_workflow`, `report_stage` and `verdict`. */
test('a workflow', () =>
  tenfold('stages in a workflow, each with a review', 3, async (stages, note) => {
    const nodes = times(stages, (index) => [
      `id: s${index}, goal: Write part ${index}, next: r${index}${index % 2 ? ', role: worker' : ''}`,
      `id: r${index}, kind: review, prompt: It is written, next: s${index + 1}, reject_to: s${index}`,
    ]);
    const text = workflowFile(['id: begin, kind: start, next: s0', ...nodes.flat(), `id: s${stages}, kind: end`]);
    let ends = 0;
    const muster = await startMeasured({
      files: { [FLOW_PATH]: text },
      script: {
        leader({ last, step }) {
          if (last.includes('flow is done')) ends++;
          if (last.includes('Start it')) return call('start_workflow', { name: 'flow' });
          return last.includes('then call report_stage') ? call('report_stage', { summary: `Step ${step}` }) : 'Noted.';
        },
        '*': ({ tools }) => (tools.includes('verdict') ? pass() : result),
      },
    });
    const parse = { method: 'POST', body: JSON.stringify({ text }) };
    note('parse', 'HTTP', await muster.cost(() => fetchText(muster, '/workflows/parse', parse), 5));
    note('run', 'WebSocket', await muster.cost(async () => (await converse(muster)).say('Start it'), 3));
    await muster.kill('SIGTERM');
    note('run', 'terminal', await commandCost(muster, ['run', '--workflow', 'flow', 'Go']));
    expect(ends).toBe(4);
  }));
