import { spawn } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { needs } from '../support/programs.ts';
import { alive, failure, numbered, setUp } from './harness.ts';

/** Starts a grandchild that ignores SIGTERM and notes its id in the file `ids`. */
const STUBBORN = `(bash -c 'trap "" TERM; echo $$ >> ids; exec sleep 300' & wait)`;
const idsIn = (text) => text.split('\n').filter(Boolean);

test('a command runs in the workspace with no input and both streams in order', async () => {
  const { start, workspace } = setUp();
  const command = start('run_command', { command: 'cat; pwd; echo b >&2; echo c; echo é > /dev/stderr; wait' });
  expect(await command.result).toBe(`${workspace}\nb\nc\né\n[Exit code 0.]`);
  expect(command.live.join('')).toBe(`${workspace}\nb\nc\né\n`);
});

test('a failure, a timeout and a command that cannot start are errors', async () => {
  const { call, workspace } = setUp();
  const run = (command, more = {}, context = {}) => failure(call('run_command', { command, ...more }, context));
  expect(await run('printf oops; exit 3')).toBe('oops\n[Exit code 3.]');
  expect(await run('if')).toMatch(/syntax error[\s\S]*Exit code 2/);
  expect(await run('sleep 300', { timeout: 0.1 })).toContain('Timed out after 0.1 s');
  expect(await run('sleep 0.1; exit 4', { timeout: 1e12 })).toBe('[Exit code 4.]');
  expect(await run('x'.repeat(200_000))).toContain('120 KB');
  expect(await run('true', {}, { workspace: join(workspace, 'gone') })).toContain('Could not start');
});

test('a stop asks politely first, and reports the output so far', async () => {
  const command = setUp().start('run_command', { command: 'trap "echo tidied; exit" TERM; echo up; sleep 300 & wait' });
  await expect.poll(() => command.live).toEqual(['up\n']);
  command.stop();
  expect(await failure(command.result)).toBe('up\ntidied\n[Stopped before it finished.]');
});

test('a command stopped beforehand never runs', async () => {
  const { call, workspace } = setUp();
  await failure(call('run_command', { command: 'touch ran' }, { signal: AbortSignal.abort() }));
  expect(readdirSync(workspace)).toEqual([]);
});

test('a background command detaches, can be read meanwhile, and reports its exit', async () => {
  const { start, call, workspace } = setUp();
  const script = 'echo up; until [ -e go ]; do sleep 0.05; done; echo done';
  const command = start('run_command', { command: script, background: true });
  await expect.poll(() => command.detached).toEqual([expect.stringContaining('output:c1')]);
  await expect.poll(() => call('read_file', { path: 'output:c1' })).toBe('up\n');
  writeFiles(workspace, { go: '' });
  expect(await command.result).toBe('up\ndone\n[Exit code 0.]');
});

test('long output keeps its start and end, and all of it can be read', async () => {
  const { call, readPages } = setUp();
  const result = await call('run_command', { command: 'seq 30000' });
  expect(result).toMatch(/^1\n2\n[\s\S]*\n400\n\[.*output:c1, offset 401\.\]\n[\s\S]*\n30000\n\[Exit code 0\.\]$/);
  expect(result.split('\n').length).toBeLessThanOrEqual(2000);
  expect((await readPages('output:c1')).join('')).toBe(numbered(30_000));
});

test('a flood of output costs bounded disk and live frames', async () => {
  const { start, call, dataFolder } = setUp();
  const command = start('run_command', { command: 'yes 😀😀😀😀😀😀😀😀😀😀😀 | head -n 400000; echo last' });
  const result = await command.result;
  expect(result).toMatch(/😀\nlast\n\[Exit code 0\.\]$/);
  expect(result).not.toContain('\uFFFD');
  expect(Buffer.byteLength(result)).toBeLessThan(50 * 1024);
  expect(command.live.join('').length).toBeLessThan(257 * 1024);
  expect(statSync(join(dataFolder, 'output/one/c1')).size).toBeLessThan(8.5 * 1024 * 1024);
  const lastLine = Number(/up to line (\d+)/.exec(await call('read_file', { path: 'output:c1' }))[1]);
  expect(await call('read_file', { path: 'output:c1', offset: lastLine })).toBe('last\n');
  expect(await failure(call('run_command', { command: 'yes', timeout: 1 }))).toContain('Timed out');
});

test('a command still runs when its output cannot be saved', async () => {
  const { call, dataFolder } = setUp();
  writeFiles(dataFolder, { output: 'a file in the way' });
  expect(await call('run_command', { command: 'seq 3000' })).toMatch(/could not be saved[\s\S]*3000\n\[Exit code 0/);
});

test.for([
  ['a stubborn grandchild', STUBBORN],
  ['a program in a group of its own', `set -m; ${STUBBORN}`],
])('a finished command leaves nothing behind: %s', async ([, script], context) => {
  needs(context, 'ps');
  needs(context, 'pkill');
  const { call, onDisk } = setUp();
  const command = `${script} & until [ -s ids ]; do sleep 0.05; done`;
  expect(await call('run_command', { command })).toContain('Exit code 0');
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toEqual([]);
});

test('a stop ends a command whose whole group is suspended', async (context) => {
  needs(context, 'ps');
  const { start, onDisk } = setUp({ ids: '' });
  const command = start('run_command', { command: 'echo $$ > ids; kill -STOP 0' });
  await expect.poll(() => idsIn(onDisk('ids'))).toHaveLength(1);
  command.stop();
  expect(await failure(command.result)).toContain('Stopped');
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toEqual([]);
});

test('stopping fifty commands ends their stubborn grandchildren and no one else', async (context) => {
  needs(context, 'ps');
  const { start, onDisk } = setUp({ ids: '' });
  const [spared, ...commands] = Array.from({ length: 51 }, () => start('run_command', { command: STUBBORN }));
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toHaveLength(51);
  for (const command of commands) command.stop();
  await Promise.all(commands.map(({ result }) => failure(result)));
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toHaveLength(1);
  spared.stop();
  await failure(spared.result);
});

test('commands die with a server that is killed', async (context) => {
  needs(context, 'ps');
  const { workspace, dataFolder, onDisk } = setUp({ ids: '' });
  const owner = fileURLToPath(new URL('./command-owner.ts', import.meta.url));
  const command = `echo $PPID >> ids; echo $$ >> ids; ${STUBBORN}`;
  const server = spawn(process.execPath, ['--import', 'tsx', owner, workspace, dataFolder, command, '6']);
  onTestFinished(() => void server.kill('SIGKILL'));
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toHaveLength(18);
  server.kill('SIGKILL');
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toEqual([]);
});
