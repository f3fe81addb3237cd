import { expect, test } from 'vitest';
import { assign, call } from '../../support/model.ts';
import { prepare, startTeam } from '../../support/muster.ts';

const used = (input, cached, output = 10) => ({
  usage: { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: { cached_tokens: cached } },
});
const list = call('list_files', { pattern: '*' });
const script = {
  leader: [
    [assign('Dig a hole.', { wait: true }), used(4000, 0)],
    [assign('Fill it in.', { to: 'Worker_1', wait: true }), used(5000, 4000)],
    [call('stop_member', { member: 'Worker_1', dismiss: true }), used(6000, 5000)],
    ['Done.', used(7000, 6000)],
  ],
  Worker_1: [
    [list, used(10_000, 0)],
    ['Dug.', used(12_000, 10_000)],
    ['Filled.', used(30_000, 0)],
  ],
};
const costsOf = async (muster, { conversation }) => (await muster.api(`/conversations/${conversation}/costs`)).json();

test('costs are given by member and task, a dismissed member’s too, and a rewind gives nothing back', async () => {
  const { muster, team } = await startTeam({ script });
  await team.reaches('idle');
  const costs = await costsOf(muster, team);
  expect(costs).toMatchObject({
    usage: team.state.usage,
    agents: [
      {
        agent: 'Worker_1',
        rounds: 3,
        usage: { input: 52_000, cached: 10_000, output: 30 },
        tasks: [
          { task: 'T2', title: 'Fill it in.', rounds: 1, usage: { input: 30_000 } },
          { task: 'T1', title: 'Dig a hole.', rounds: 2, usage: { input: 22_000 } },
        ],
      },
      { agent: 'leader', rounds: 4, tasks: [] },
    ],
    breaks: [{ cause: 'provider', agent: 'Worker_1', rounds: 1, tokens: 12_000 }],
  });

  const { seq } = team.frames.find(({ event }) => event?.type === 'message.queued');
  await muster.connect().request('rewind', { conversation: team.conversation, seq });
  expect(await costsOf(muster, team)).toEqual(costs);
});

test('an agent’s tools are named at its first round, and again only when they change', async () => {
  const { team, model } = await startTeam({ script });
  await team.reaches('idle');
  const listed = model.requestsOf('leader')[0].body.tools.map((tool) => tool.function.name);
  const named = team.all('round.started', { agent: 'leader' }).map(({ tools }) => tools);
  expect(named).toEqual([listed, undefined, undefined, undefined]);
});

test('muster run --costs ends with the table on stderr', async () => {
  const { launch } = await prepare({ script });
  const run = launch(['run', 'Go', '--costs']);
  run.child.stdin?.end();
  const { stdout, stderr } = await run.ended;
  expect(stdout).toBe('Done.\n');
  expect(stderr).toContain(`
        Cost      In  Cached  Out
cost unknown  52,000     19%   30  Worker_1
cost unknown  30,000      0%   10    T2 Fill it in.
cost unknown  22,000     45%   20    T1 Dig a hole.
cost unknown  22,000     68%   40  leader
cost unknown  74,000     33%   70  In all
The provider missed: Worker_1 paid in full for 12,000 tokens.`);
});
