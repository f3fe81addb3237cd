import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { assign, call, times } from '../test/support/model.ts';
import { roleFile } from '../test/support/muster.ts';
import { medianTime, report, runTurn, startMeasured, time } from './support/measure.ts';

const ROUNDS = 250;
const files = Object.fromEntries(
  times(50, (index) => [`${index}.txt`, `${index}\n${'A line of a file.\n'.repeat(110)}`]),
);

test('a conversation of 100,000 events', async () => {
  const muster = await startMeasured({
    files,
    roles: { 'reader.md': roleFile('Reader', 'max_turns: 1000') },
    env: { MUSTER_CONTEXT_WINDOW: '32000' },
    script: {
      leader: ({ step }) =>
        step % ROUNDS === ROUNDS - 1
          ? 'Done.'
          : [`Reading page ${step}.`, call('read_file', { path: `${step % 50}.txt` })],
      summary: () => 'I read many pages.',
    },
  });
  const connection = muster.connect();
  const create = async () => (await connection.request('create', { role: 'reader' })).conversation;
  // The compiler settles in another conversation, so that the first measurement is not the slow one.
  const warmUp = await create();
  for (let turn = 0; turn < 10; turn++) await runTurn(connection, warmUp, 'Read on');
  await connection.request('delete', { conversation: warmUp });

  const conversation = await create();
  const [rounds, uses] = [[], []];
  let seq = 0;
  const turn = async () => {
    seq = await runTurn(connection, conversation, 'Read on');
  };
  for (const events of [1000, 100_000]) {
    while (seq < events) await turn();
    const { wallMs, cpuMs, heapMB, rssMB } = await muster.measure(async () => {
      for (let index = 0; index < 4; index++) await turn();
    });
    rounds.push({
      events,
      'wall ms a round': wallMs / ROUNDS / 4,
      'CPU ms a round': cpuMs / ROUNDS / 4,
      'heap MB': heapMB,
      'RSS MB': rssMB,
    });
  }
  report('A long conversation: 1,000 rounds with compaction, from each length', rounds);

  const fetched = async (path) => (await muster.api(path)).text();
  const use = async (action, work) => uses.push({ action, ms: await time(work) });
  const open = async () => (await muster.watch(conversation, {})).connection.close();
  let lines;
  await use('open', open);
  await muster.restart('SIGTERM');
  await use('open after a restart', open);
  await use('first search', () => fetched('/search?q=page%20777'));
  uses.push({ action: 'later search', ms: await medianTime(5, (index) => fetched(`/search?q=page%2012${index}`)) });
  await use('export Markdown', () => fetched(`/conversations/${conversation}/export`));
  await use('export JSON Lines', async () => {
    lines = await fetched(`/conversations/${conversation}/export?format=jsonl`);
  });
  await use('import', () => muster.api('/conversations/import', { method: 'POST', body: lines }));
  await use('delete', () => connection.request('delete', { conversation }));
  report(`Using a conversation of ${seq} events (${Math.round(lines.length / 1e6)} MB)`, uses);
});

test('memory after 1,000 conversations', async () => {
  const muster = await startMeasured({
    files,
    script: {
      leader: ({ last }) => (last.includes('kind="result"') ? 'Done.' : assign('Read', { wait: true })),
      '*': ({ last }) => (last.includes('kind="task"') ? call('read_file', { path: '1.txt' }) : 'Read.'),
    },
  });
  const rows = [];
  async function idleAfter(conversations) {
    const batch = async () => {
      const connection = muster.connect();
      for (let index = 0; index < conversations / 10; index++)
        await runTurn(connection, (await connection.request('create', {})).conversation, 'Go');
      connection.close();
    };
    await Promise.all(times(10, batch));
    await sleep(12_000); // Quiet conversations leave memory within ten seconds.
    const { heapMB, rssMB } = await muster.probe();
    rows.push({
      'conversations so far': conversations + (rows.at(-1)?.['conversations so far'] ?? 0),
      'heap MB': heapMB,
      'RSS MB': rssMB,
    });
  }
  for (const conversations of [0, 10, 1000, 1000]) await idleAfter(conversations);
  report('Idle memory', rows);
});
