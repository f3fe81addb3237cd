import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { test } from 'vitest';
import { CODEX, sample } from './commands/once.mjs';
import { projectOf } from './commands/projects.mjs';
import { median, medianTime, quantile, report } from './support/measure.ts';

const SIZES = (process.env.BENCH_FILES ?? '5000,50000,500000').split(',').map(Number);
const SAMPLES = Number(process.env.BENCH_SAMPLES ?? 3);
/** How long a quick model takes over its first reply. */
const THINKING_MS = 1000;
/** Quicker than any real model, yet long enough for Muster to make the next command's sandbox meanwhile. */
const PAUSE_MS = 100;
const MEMBERS = 5;
const run = promisify(execFile);

/** The contenders take turns, so that a change in the machine's load meets them all. Gives each one's medians. */
async function compare(files, contenders) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < SAMPLES; round++)
    for (const [name, options] of Object.entries(contenders)) samples[name].push(await sample({ files, ...options }));
  const summary = (all) => ({
    first: median(all.map(({ first }) => first)),
    later: median(all.flatMap(({ later }) => later)),
    slow: quantile(
      all.flatMap(({ later }) => later),
      0.95,
    ),
  });
  return Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, summary(all)]));
}

test('commands', async (context) => {
  context.skip(process.platform !== 'linux', 'It needs bubblewrap to take the network away.');
  const hasCodex = existsSync(CODEX);
  if (!hasCodex)
    console.log('Codex is not installed, so it is skipped. Install it with: npm ci --prefix bench/commands');
  const tables = { later: [], first: [], team: [] };
  for (const files of SIZES) {
    const cwd = projectOf(files);
    const status = await medianTime(5, () => run('git', ['status'], { cwd }));
    const { muster, paced, thinking, team, pacedTeam, codex } = await compare(files, {
      muster: {},
      ...(hasCodex && { codex: { agent: 'codex' } }),
      paced: { thinkingMs: PAUSE_MS, commands: 15 },
      thinking: { thinkingMs: THINKING_MS, commands: 1 },
      team: { members: MEMBERS },
      pacedTeam: { members: MEMBERS, thinkingMs: PAUSE_MS, commands: 15 },
    });
    tables.later.push({
      files,
      'Muster ms': muster.later,
      'Muster p95 ms': muster.slow,
      'Muster, model thinks for 0.1 s ms': paced.later,
      ...(codex && {
        'Codex ms': codex.later,
        'Codex p95 ms': codex.slow,
        'Muster / Codex': muster.later / codex.later,
      }),
    });
    tables.first.push({
      files,
      'git status ms': status,
      'model answers at once ms': muster.first,
      '/ git status': muster.first / status,
      'model thinks for 1 s ms': thinking.first,
      ' / git status': thinking.first / status,
    });
    tables.team.push({
      files,
      'one ms': muster.later,
      'five at once ms': team.later,
      'five / one': team.later / muster.later,
      'five / one, model thinks for 0.1 s': pacedTeam.later / paced.later,
      'five / cores': Math.max(1, MEMBERS / availableParallelism()),
    });
  }
  report("From a model's call of `echo N > out.txt` to its next request, with sandbox and checkpoints", tables.later);
  report("A new server's first command", tables.first);
  report('Members that run commands at the same time', tables.team);
});
