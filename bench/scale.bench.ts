import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { assign, call, hang, times } from '../test/support/model.ts';
import { roleFile } from '../test/support/muster.ts';
import { converse, fetchText } from './support/drive.ts';
import { report, runTurn, startMeasured, time } from './support/measure.ts';
import { commandCost, tenfold } from './support/tenfold.ts';

const ROUNDS = 100;
const files = Object.fromEntries(
  times(50, (index) => [`${index}.txt`, `${index}\n${'A line of a file.\n'.repeat(110)}`]),
);

/** Until the viewer has a snapshot and the newest events or, with `after`, all the events that follow that one. */
async function open(connection, conversation, after) {
  let leave;
  await new Promise((onLive, onError) => {
    leave = connection.subscribe(conversation, { onFrames() {}, onLive, onError }, after);
  });
  leave();
}

async function restart(muster, signal) {
  await muster.restart(signal);
  const connection = muster.connect();
  await connection.request('ping', {});
  return connection;
}

test('a long conversation', () =>
  tenfold('events in a conversation', 2000, async (events, note) => {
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
    const team = await converse(muster, { role: 'reader' });
    const { conversation } = team;
    let [seq, lastTurn] = [0, undefined];
    while (seq < events)
      lastTurn = await muster.cost(async () => {
        seq = await team.say('Read on');
      });
    note(`${ROUNDS} more rounds, with compaction`, 'WebSocket', lastTurn);
    team.connection.close();

    const connection = await restart(muster, 'SIGTERM');
    const socket = async (action, work, count) => note(action, 'WebSocket', await muster.cost(work, count));
    const http = async (action, path, count, init) =>
      note(action, 'HTTP', await muster.cost(() => fetchText(muster, path, init), count));
    const own = `/conversations/${conversation}`;
    await socket('open after a restart', () => open(connection, conversation));
    await socket('open', () => open(connection, conversation), 5);
    await socket('open from the first event', () => open(connection, conversation, 0));
    await socket('an earlier page', () => connection.request('history', { conversation, before: 1000 }), 5);
    await http('first search', '/search?q=page%2077');
    await http('later search', '/search?q=page%2012', 5);
    await http('an agent’s context', `${own}/context?agent=leader`, 3);
    await http('its context near the end', `${own}/context?agent=leader&seq=${seq - 10}`, 3);
    await http('findings', `${own}/findings`);
    await http('export Markdown', `${own}/export`, 3);
    await http('export JSON Lines', `${own}/export?format=jsonl`, 3);
    const body = await fetchText(muster, `${own}/export?format=jsonl`);
    const copies = [];
    const upload = async () =>
      copies.push(JSON.parse(await fetchText(muster, '/conversations/import', { method: 'POST', body })).conversation);
    note('import', 'HTTP', await muster.cost(upload));
    await socket('first open of the import', () => open(connection, copies[0]));
    await socket('fork', () => connection.request('fork', { conversation }));
    const lastMessage = JSON.parse(body.split('\n').findLast((line) => line.includes('"text":"Read on"')));
    await socket('rewind the last turn', () => connection.request('rewind', { conversation, seq: lastMessage.seq }));
    await socket('delete', () => connection.request('delete', { conversation }));
    await muster.kill();
  }));

test('many conversations', () =>
  tenfold('conversations', 100, async (count, note) => {
    const muster = await startMeasured({
      files,
      script: {
        leader: ({ last }) => (last.includes('kind="result"') ? 'Done.' : assign('Read', { wait: true })),
        '*': ({ last }) => (last.includes('kind="task"') ? call('read_file', { path: '1.txt' }) : 'Read.'),
      },
    });
    const runTeam = async (connection) =>
      runTurn(connection, (await connection.request('create', {})).conversation, 'Go');
    const before = await muster.probe();
    await Promise.all(
      times(10, async () => {
        const connection = muster.connect();
        for (let index = 0; index < count / 10; index++) await runTeam(connection);
        connection.close();
      }),
    );
    await sleep(11_000); // Quiet conversations leave memory within ten seconds.
    const { heapMB, rssMB } = await muster.probe();
    report(`Idle memory after ${count} conversations`, [
      { 'heap MB at the start': before.heapMB, 'heap MB': heapMB, 'RSS MB': rssMB },
    ]);

    const connection = muster.connect();
    note('create, and run a small team', 'WebSocket', await muster.cost(() => runTeam(connection), 5));
    for (const [action, path, samples] of [
      ['list', '/conversations', 5],
      ['first search', '/search?q=Read', 1],
      ['later search', '/search?q=Done', 5],
      ['first dashboard of a role', '/roles/worker/dashboard', 1],
      ['later dashboard', '/roles/worker/dashboard', 5],
    ])
      note(action, 'HTTP', await muster.cost(() => fetchText(muster, path), samples));
    note('run a small team on the running server', 'terminal', await commandCost(muster, ['run', 'Go']));
    await muster.kill('SIGTERM');
    note('start to ready', 'terminal', { wallMs: await time(() => muster.start()), cpuMs: await muster.cpuMs() });
    await muster.kill();
  }));

test('recovery', () =>
  tenfold('teams of three members at work when the server is killed', 5, async (teams, note) => {
    let streaming = 0;
    const member = () => {
      streaming++;
      return hang('Working');
    };
    const leader = () => times(3, () => assign('Work', { wait: true }));
    const muster = await startMeasured({ script: { leader, '*': member } });
    const allStream = () => expect.poll(() => streaming, { interval: 2 }).toBe(3 * teams);
    const connection = muster.connect();
    for (let index = 0; index < teams; index++) {
      const { conversation } = await connection.request('create', {});
      await connection.request('send', { conversation, text: 'Go' });
    }
    await allStream();
    connection.close();
    await muster.kill();

    streaming = 0;
    const wallMs = await time(() => muster.start().then(allStream));
    note('start until every member streams again', 'terminal', { wallMs, cpuMs: await muster.cpuMs() });
    await muster.kill();
  }));

test('compaction', () =>
  tenfold('tokens in the model’s window', 32_000, async (window, note) => {
    const page = 'A line of what the user pasted.\n'.repeat(100);
    let overflows = false;
    let summaries = 0;
    const muster = await startMeasured({
      env: { MUSTER_CONTEXT_WINDOW: String(window) },
      script: {
        leader: () => (overflows ? { status: 400, error: 'prompt is too long' } : 'Noted.'),
        summary() {
          [overflows, summaries] = [false, summaries + 1];
          return 'The user pasted many pages.';
        },
      },
    });
    const team = await converse(muster);
    for (let tokens = 0; tokens < window * 0.6; tokens += page.length / 4) await team.say(page);
    note('a turn with the window two thirds full', 'WebSocket', await muster.cost(() => team.say('Go on'), 3));
    [overflows, summaries] = [true, 0];
    note('the same, refused as too long and compacted', 'WebSocket', await muster.cost(() => team.say('Go on')));
    expect(summaries).toBe(1);
  }));
