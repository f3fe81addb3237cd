import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { prepareServers } from '../test/platform/cluster/support.ts';
import { hang, times } from '../test/support/model.ts';
import { query, startPostgres } from '../test/support/postgres.ts';
import { NODE_OPTIONS, probeOf, report, runTurn, time } from './support/measure.ts';

const [TEAMS, MEMBERS, ROUNDS, TOKENS, TOKEN_MS] = [20, 3, 2, 50, 20];
const CALLS = MEMBERS * (ROUNDS + 1) + 2;
const files = Object.fromEntries(times(ROUNDS, (index) => [`${index}.txt`, `Line of file ${index}.\n`.repeat(120)]));
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** A leader that assigns and waits, and members that read a file each round. A user's "paced" slows their tokens. */
async function startPacedModel() {
  let calls = 0;
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    const text = JSON.stringify(messages);
    const pace = text.includes('Go paced') ? 'Go paced' : 'Go';
    const round = messages.filter(({ role }) => role === 'assistant').length;
    const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    const delta = (fields, finish_reason = null) => send({ choices: [{ index: 0, delta: fields, finish_reason }] });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (let token = 0; token < TOKENS; token++) {
      delta({ content: 'word ' });
      if (pace === 'Go paced') await sleep(TOKEN_MS);
    }
    const tools = text.includes('Your name is leader')
      ? times(round === 0 ? MEMBERS : 0, () => ['assign', { to: 'worker', task: pace, wait: true }])
      : times(round < ROUNDS ? 1 : 0, () => ['read_file', { path: `${round}.txt` }]);
    for (const [index, [name, args]] of tools.entries())
      delta({ tool_calls: [{ index, id: `c${++calls}`, function: { name, arguments: JSON.stringify(args) } }] });
    delta({}, tools.length > 0 ? 'tool_calls' : 'stop');
    send({ choices: [], usage: { prompt_tokens: 1000, completion_tokens: TOKENS } });
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return { env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'sk-bench', MUSTER_MODEL: 'paced' } };
}

/** Totals so far. The CPU time is that of all of PostgreSQL's processes, from Linux's /proc. */
async function databaseTotals({ url, pidFile }) {
  const [totals] = await query(
    url,
    `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::float AS commits,
       (pg_current_wal_insert_lsn() - '0/0')::float AS wal, pg_database_size(current_database())::float AS size,
       (SELECT count(*)::int - 1 FROM pg_stat_activity WHERE datname = current_database()) AS connections`,
  );
  const pid = readFileSync(pidFile, 'utf8').split('\n')[0];
  const ticksOf = (each) => {
    try {
      return sum(readFileSync(`/proc/${each}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15).map(Number));
    } catch {
      return 0; // It has just ended, and its time has gone to its parent.
    }
  };
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ');
  return { ...totals, cpuMs: 10 * sum([...children, pid].map(ticksOf)) };
}

test('CPU for a team run', async (context) => {
  const { env } = await startPacedModel();
  const [serverRows, databaseRows] = [[], []];
  for (const [store, count] of [
    ['SQLite', 1],
    ['PostgreSQL', 1],
    ['PostgreSQL', 3],
  ]) {
    const postgres = store === 'PostgreSQL' ? await startPostgres(context) : undefined;
    const { add } = await prepareServers(context, {
      url: postgres?.url ?? '',
      files,
      env: { ...env, NODE_OPTIONS, MUSTER_LOG_LEVEL: 'info' },
    });
    const servers = await Promise.all(times(count, () => add()));
    const runTeams = (teams, text) =>
      Promise.all(
        times(teams, async (index) => {
          const connection = servers[index % count].connect();
          await runTurn(connection, (await connection.request('create', {})).conversation, text);
          connection.close();
        }),
      );
    // Each process compiles for itself, so each gets the same warming up.
    for (let pass = 0; pass < 2 * count; pass++) await runTeams(2 * TEAMS, 'Go');

    // A busier server handles more tokens in each turn, so three are measured with one's teams in all, and with that many each.
    const cases = [...new Set([TEAMS, TEAMS * count])].flatMap((teams) => [
      [teams, 'at once', 'Go'],
      [teams, `${1000 / TOKEN_MS} a second`, 'Go paced'],
    ]);
    for (const [teams, tokens, text] of cases) {
      const before = await Promise.all(servers.map(probeOf));
      const from = postgres && (await databaseTotals(postgres));
      const wallMs = await time(() => runTeams(teams, text));
      const to = postgres && (await databaseTotals(postgres));
      const after = await Promise.all(servers.map(probeOf));
      const cpuMs = sum(after.map(({ cpuBefore }, index) => cpuBefore - before[index].cpuAfter));
      const row = { store, servers: count, tokens, teams };
      serverRows.push({ ...row, 'wall s': wallMs / 1000, 'servers’ CPU ms a run': cpuMs / teams });
      if (postgres)
        databaseRows.push({
          ...row,
          'CPU ms a run': (to.cpuMs - from.cpuMs) / teams,
          'commits a run': (to.commits - from.commits) / teams,
          'WAL kB a run': (to.wal - from.wal) / teams / 1000,
          'stored kB a run': (to.size - from.size) / teams / 1000,
          connections: to.connections,
        });
    }
    await Promise.all(servers.map((server) => server.kill()));
    await postgres?.stop('immediate');
  }
  report(`A team run of ${CALLS} model calls of ${TOKENS} tokens, with a viewer on any server`, serverRows);
  report(
    'PostgreSQL in those runs. Commits include the notifications between servers, which wait for no disk',
    databaseRows,
  );
});

/** One server that holds `teams`, each with a model call that never ends. */
async function startWaitingTeams(context, teams) {
  let requests = 0;
  const leader = () => {
    requests++;
    return hang('Some words');
  };
  const postgres = await startPostgres(context);
  const env = { NODE_OPTIONS, MUSTER_LOG_LEVEL: 'info' };
  const { add } = await prepareServers(context, { url: postgres.url, script: { leader }, record: false, env });
  let holder = await add();
  const empty = await probeOf(holder);
  const connection = holder.connect();
  for (let started = 0; started < teams; started += 50)
    await Promise.all(
      times(50, async () => {
        const { conversation } = await connection.request('create', {});
        await connection.request('send', { conversation, text: 'Go' });
      }),
    );
  connection.close();
  const untilRequests = (count) => expect.poll(() => requests, { interval: 10 }).toBeGreaterThanOrEqual(count);
  await untilRequests(teams);

  /** Starts another server and signals the holder. It ends when the last team calls its model again. */
  async function takeOver(signal) {
    const next = await add();
    await sleep(1000);
    const expected = requests + teams;
    const [before, from] = [await probeOf(next), await databaseTotals(postgres)];
    holder.child.kill(signal);
    holder = next;
    const seconds = (await time(() => untilRequests(expected))) / 1000;
    const [after, to] = [await probeOf(next), await databaseTotals(postgres)];
    return {
      signal,
      teams,
      seconds,
      'server CPU ms a team': (after.cpuBefore - before.cpuAfter) / teams,
      'PostgreSQL CPU ms a team': (to.cpuMs - from.cpuMs) / teams,
    };
  }
  return { postgres, server: holder, empty, takeOver };
}

test('takeover', async (context) => {
  const { takeOver } = await startWaitingTeams(context, 100);
  const rows = [];
  for (const signal of ['SIGKILL', 'SIGSTOP', 'SIGTERM']) rows.push(await takeOver(signal));
  report('Takeover by one other server, until the last team calls its model again', rows);
});

test('a thousand teams', async (context) => {
  const [teams, seconds] = [1000, 5];
  const { postgres, server, empty, takeOver } = await startWaitingTeams(context, teams);
  await sleep(2000);
  const [before, from] = [await probeOf(server), await databaseTotals(postgres)];
  await sleep(seconds * 1000);
  const [after, to] = [await probeOf(server), await databaseTotals(postgres)];
  report('What it costs to hold teams, each with one model call open', [
    {
      teams,
      'heap kB a team': ((after.heapMB - empty.heapMB) * 1024) / teams,
      'server CPU ms a second': (after.cpuBefore - before.cpuAfter) / seconds,
      'PostgreSQL CPU ms a second': (to.cpuMs - from.cpuMs) / seconds,
      'WAL kB a second': (to.wal - from.wal) / seconds / 1000,
    },
  ]);
  report('Takeover of them all', [await takeOver('SIGKILL')]);
});
