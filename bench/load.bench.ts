import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { tempFolder } from '../test/support/folders.ts';
import { needs } from '../test/support/programs.ts';
import { withMuster } from './load/server.ts';
import { measure } from './peers/measure.mjs';
import { nowUs, STAMP, tokensPerTeam } from './peers/script.mjs';
import { workloads } from './peers/workloads.mjs';
import { median, mediansOf, quantile, report } from './support/measure.ts';

/** Interrupts a leader in mid-stream for as long as `goesOn` says. The model stamps each reply with when it was asked. */
async function interrupt({ connection }, goesOn) {
  const { conversation } = await connection.request('create', { budget: { tokens: 1e12 } });
  let onToken;
  const onFrames = (frames) => {
    for (const { type, text } of frames)
      if (type === 'delta') for (const [, at] of text.matchAll(STAMP)) onToken(Number.parseInt(at, 36));
  };
  await new Promise((onLive, onError) => connection.subscribe(conversation, { onFrames, onLive, onError }, 0));
  const timings = [];
  while (goesOn(timings.length)) {
    const asked = new Promise((resolve) => {
      onToken = resolve;
    });
    const sent = nowUs();
    await connection.request('send', { conversation, text: `HOLD ${timings.length}` });
    timings.push(((await asked) - sent) / 1000);
    await sleep(25);
  }
  await connection.request('stop', { conversation });
  return timings;
}

test('an interrupt among working teams', () =>
  withMuster(async (server) => {
    const idle = await interrupt(server, (count) => count < 300);
    let working = true;
    const work = measure(server, workloads.W3).finally(() => {
      working = false;
    });
    const [busy] = await Promise.all([interrupt(server, () => working), work]);
    report(
      'From `send` in mid-stream to the model’s next request',
      Object.entries({ 0: idle, 40: busy }).map(([teams, timings]) => ({
        'teams working': teams,
        sends: timings.length,
        'median ms': median(timings),
        'p99 ms': quantile(timings, 0.99),
        'p99 against idle': quantile(timings, 0.99) / quantile(idle, 0.99),
      })),
    );
  }));

test('many agents', () =>
  withMuster(async (server) => {
    const rows = [];
    for (const teams of [20, 200]) {
      const workload = { teams, members: 5, rounds: 1, tokens: 50, pace: 50 };
      const { cpuMs, p99Ms, peakMB } = await measure(server, workload);
      const cost = (cpuMs * 1000) / (teams * tokensPerTeam(workload));
      rows.push({
        'agents streaming': teams * workload.members,
        'CPU µs a token': cost,
        'against 100': cost / (rows[0]?.['CPU µs a token'] ?? cost),
        'token delay p99 ms': p99Ms,
        'peak MB': peakMB,
      });
    }
    report('Many agents, each at 20 tokens a second', rows);
  }));

test('a slow disk', async (context) => {
  const shim = join(tempFolder(), 'slow-disk.so');
  execFileSync(needs(context, 'cc'), ['-shared', '-fPIC', '-o', shim, join(import.meta.dirname, 'load/slow-disk.c')]);
  const disks = { fast: {}, '5 ms a sync': { LD_PRELOAD: shim } };
  const samples = [];
  for (let turn = 0; turn < 3; turn++)
    for (const [disk, env] of Object.entries(disks))
      await withMuster(async (server) => {
        const began = performance.now();
        await server.connection.request('create', {});
        if (env.LD_PRELOAD) expect(performance.now() - began, 'a commit on the slow disk').toBeGreaterThan(5);
        samples.push({ disk, ...(await measure(server, { teams: 8, members: 5, rounds: 3, tokens: 50, pace: 10 })) });
      }, env);
  const usual = (disk) => mediansOf(samples.filter((sample) => sample.disk === disk));
  report(
    'Token delay with 8 teams working, medians of three',
    Object.keys(disks).map((disk) => ({
      disk,
      'p50 ms': usual(disk).p50Ms,
      'p99 ms': usual(disk).p99Ms,
      'p99 against fast': usual(disk).p99Ms / usual('fast').p99Ms,
    })),
  );
});
