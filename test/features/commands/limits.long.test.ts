// The limits are set low and every load is bounded, so a limit that fails harms nothing.
import { totalmem } from 'node:os';
import { expect, test } from 'vitest';
import { startSandbox } from '../../workspace/sandbox/support.ts';

const OK = '[Exit code 0.]';
const ONE_PERCENT = Math.ceil(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 100);
const limits = { commandMemoryPercent: 1, commandProcesses: 40, temporaryMegabytes: 20 };

test.for(['workspace', 'unrestricted'])('a command is told which limit ended it: %s', async (permissions, context) => {
  const { run } = await startSandbox(context, { settings: { limits, permissions } });
  expect(await run('for n in {1..50}; do sleep 20 & done; wait')).toMatch(/40 processes.*limits\.commandProcesses/);
  const half = `node -e "b = Buffer.alloc(${Math.ceil(ONE_PERCENT * 0.6)}, 1); setTimeout(() => b, 20000)"`;
  expect(await run(`${half} & ${half}`)).toMatch(/MB of memory.*limits\.commandMemoryPercent/);
});

test('memory counts when it is used, even by files in /dev/shm, and not when it is only reserved', async (context) => {
  const { run } = await startSandbox(context, { settings: { limits: { commandMemoryPercent: 2 } } });
  expect(await run(`node -e "b = new ArrayBuffer(${ONE_PERCENT * 4}); setTimeout(() => b, 700)"`)).toBe(OK);
  expect(await run(`fallocate -l ${ONE_PERCENT * 3} /dev/shm/a; sleep 20`)).toContain('MB of memory');
});

test('the command that fills /tmp is ended, a server beside it is not, and clearing up works', async (context) => {
  const { run, use } = await startSandbox(context, { settings: { limits } });
  await run('sleep 300', { background: true });
  const filling = 'for n in {1..40}; do head -c 8M /dev/zero > /tmp/$n; sleep 0.2; done';
  expect(await run(filling)).toMatch(/Ended because \/tmp and ~ .* 20 MB.*limits\.temporaryMegabytes/);
  expect(await run('head -c 64M /dev/zero > ~/more')).toContain('passed their limit of 20 MB');
  expect(await run('rm /tmp/[0-9]* ~/more')).toBe(OK);
  expect((await use('manage_commands', { action: 'list' })).output).toContain('sleep 300');
});
