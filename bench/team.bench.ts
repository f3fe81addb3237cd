import { test } from 'vitest';
import { assign, call, hang, times } from '../test/support/model.ts';
import { prepare } from '../test/support/muster.ts';
import { median, medianTime, quantile, report, runTurn, startMeasured } from './support/measure.ts';

const words = 'a few words that a model might say '.repeat(25);
const files = Object.fromEntries(
  times(50, (index) => [`${index}.txt`, `${index}\n${'A line of a file.\n'.repeat(110)}`]),
);
const replies = ({ body }) => body.messages.filter(({ role }) => role === 'assistant').length;

/** The user's message gives the team's size and each member's rounds. */
const script = {
  leader: (request) => {
    const [, members, rounds] = /(\d+) members, (\d+) rounds/.exec(request.text);
    return replies(request) === 0
      ? times(Number(members), () => assign(`Read ${rounds} files`, { wait: true }))
      : words;
  },
  '*': (request) => {
    const round = replies(request);
    return round < /Read (\d+) files/.exec(request.text)[1]
      ? [words, call('read_file', { path: `${round}.txt` })]
      : words;
  },
};

test('a team run', async () => {
  const muster = await startMeasured({ script, files });
  const runTeam = async (text) => {
    const connection = muster.connect();
    await runTurn(connection, (await connection.request('create', { budget: { tokens: 1e12 } })).conversation, text);
    connection.close();
  };
  await runTeam('5 members, 10 rounds');
  const rows = [];
  for (const [teams, members, rounds] of [
    [1, 3, 5],
    [1, 15, 40],
    [20, 5, 10],
  ]) {
    const { wallMs, cpuMs } = await muster.measure(() =>
      Promise.all(times(teams, () => runTeam(`${members} members, ${rounds} rounds`))),
    );
    const calls = teams * (members * (rounds + 1) + 2);
    rows.push({
      teams,
      members,
      'model calls': calls,
      'wall ms': wallMs,
      'server CPU ms': cpuMs,
      'CPU ms a call': cpuMs / calls,
    });
  }
  report('A team run over WebSocket: replies of 200 tokens with no delay, and a 2 KB read each round', rows);
});

test('an interrupt', async () => {
  let onRequest;
  const leader = () => {
    onRequest();
    return hang('Some words');
  };
  const muster = await startMeasured({ script: { leader } });
  const team = await muster.create();
  const timings = [];
  for (let index = 0; index < 200; index++) {
    const requested = new Promise((resolve) => {
      onRequest = () => resolve(performance.now());
    });
    const began = performance.now();
    await team.send(`Redirect ${index}`);
    timings.push((await requested) - began);
    await team.streams('Some words');
  }
  report('An interrupt: from `send` in mid-stream to the model’s next request', [
    { 'median ms': median(timings), 'p99 ms': quantile(timings, 0.99) },
  ]);
});

test('the terminal', async () => {
  const { launch } = await prepare({ script, files });
  const rows = [];
  for (const args of [
    ['roles', 'list'],
    ['run', '0 members, 0 rounds'],
    ['run', '5 members, 10 rounds'],
  ])
    rows.push({ command: `muster ${args.join(' ')}`, 'median ms': await medianTime(5, () => launch(args).ended) });
  report('The terminal, from start to exit', rows);
});
