import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { needs } from '../../support/programs.ts';
import { failure, numbered, setUp } from '../../support/tools.ts';
import { startSandbox } from './support.ts';

const create = { permissions: 'workspace' };

/** A program that leaves its session and ignores SIGTERM, and a way to count it from outside. */
function stubborn(context) {
  needs(context, 'bwrap');
  needs(context, 'ps');
  const name = `stubborn-${randomUUID()}`;
  const table = () => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return {
    start: `setsid bash -c 'trap "" TERM; touch up; exec -a ${name} sleep 300' &`,
    count: () => table().filter((line) => line.startsWith(name)).length,
  };
}

test('a sandboxed command gives all its output and its exit code, and leaves nothing behind', async (context) => {
  const { start, count } = stubborn(context);
  const { call, team, readPages } = await setUp({}, { create });
  const command = `${start} until [ -e up ]; do sleep 0.05; done; cat; seq 30000 > /dev/stderr; exit 3`;
  expect(await failure(call('run_command', { command }))).toMatch(/\n30000\n\[Exit code 3\.\]$/);
  expect((await readPages(`output:${team.all('tool.finished')[0].call}`)).join('')).toBe(numbered(30_000));
  expect(count()).toBe(0);
});

test('a stop asks a sandboxed command politely first, and ends one that is suspended', async (context) => {
  needs(context, 'bwrap');
  const { start, team } = await setUp({}, { create });
  for (const [command, said] of [
    ['trap "echo tidied; exit" TERM; echo up; sleep 300 & wait', 'up\ntidied\n'],
    ['echo up; sleep 0.2; kill -STOP 0', ''],
  ]) {
    const running = await start('run_command', { command });
    await expect.poll(() => running.live()[0]).toMatch(/^up\n/);
    if (!said) await new Promise((resolve) => setTimeout(resolve, 500));
    await team.stop();
    expect(await failure(running.result())).toContain(`${said}[Stopped before it finished.]`);
  }
});

test.for(['stop', 'kill'])('sandboxed commands die with a %s of their team or server', async (how, context) => {
  const { start, count } = stubborn(context);
  const { muster, team, run } = await startSandbox(context);
  await run(`${start} wait`, { background: true });
  await expect.poll(count).toBe(1);
  await (how === 'stop' ? team.stop() : muster.kill());
  await expect.poll(count).toBe(0);
});
