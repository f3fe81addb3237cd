import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runInGroup, startShell } from '../../../server/platform/processes/processes.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { times } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { alive, failure, numbered, setUp } from '../../support/tools.ts';

/** Starts a grandchild that ignores SIGTERM and notes its id in the file `ids`. */
const STUBBORN = `(bash -c 'trap "" TERM; echo $$ >> ids; exec sleep 300' & wait)`;
const idsIn = (text) => text.split('\n').filter(Boolean);

test('a command runs in the workspace with no input and both streams in order', async () => {
  const { start, workspace } = await setUp();
  const command = await start('run_command', { command: 'cat; pwd; echo b >&2; echo c; echo é > /dev/stderr; wait' });
  expect(await command.result()).toBe(`${workspace}\nb\nc\né\n[Exit code 0.]`);
  expect(command.live().join('')).toBe(`${workspace}\nb\nc\né\n`);
});

test('a failure, a timeout and a command that cannot start are errors', async () => {
  const { call } = await setUp();
  const run = (command, more = {}) => failure(call('run_command', { command, ...more }));
  expect(await run('printf oops; exit 3')).toBe('oops\n[Exit code 3.]');
  expect(await run('if')).toMatch(/syntax error[\s\S]*Exit code 2/);
  expect(await run('sleep 300', { timeout: 0.1 })).toContain('Timed out after 0.1 s');
  expect(await run('sleep 0.1; exit 4', { timeout: 1e12 })).toBe('[Exit code 4.]');
  expect(await run('x'.repeat(200_000))).toContain('120 KB');
});

test('a stop asks politely first, and reports the output so far', async () => {
  const { start, team } = await setUp();
  const command = await start('run_command', { command: 'trap "echo tidied; exit" TERM; echo up; sleep 300 & wait' });
  await expect.poll(command.live).toEqual(['up\n']);
  await team.stop();
  expect(await failure(command.result())).toBe('up\ntidied\n[Stopped before it finished.]');
});

test('a command stopped beforehand never runs', async () => {
  const folder = tempFolder();
  const openShell = () => startShell({ folder, environment: process.env });
  await failure(runInGroup({ command: 'touch ran', openShell, signal: AbortSignal.abort() }));
  expect(readdirSync(folder)).toEqual([]);
});

test('a background command detaches, can be read meanwhile, and reports its exit', async () => {
  const { start, call, team, workspace } = await setUp();
  const script = 'echo up; until [ -e go ]; do sleep 0.05; done; echo done';
  const command = await start('run_command', { command: script, background: true });
  const path = `output:${command.call}`;
  expect(await command.result()).toContain(path);
  await expect.poll(() => call('read_file', { path })).toBe('up\n');
  writeFiles(workspace, { go: '' });
  expect((await team.event('message.queued', { job: command.call })).text).toMatch(/\nup\ndone\n\[Exit code 0\.\]$/);
});

test('long output keeps its start and end, and all of it can be read', async () => {
  const { start, readPages } = await setUp();
  const command = await start('run_command', { command: 'seq 30000' });
  const result = await command.result();
  expect(result).toMatch(/^1\n2\n[\s\S]*\n400\n\[.*output:C[\d-]+, offset 401\.\]\n[\s\S]*\n30000\n\[Exit code 0\.\]$/);
  expect(result.split('\n').length).toBeLessThanOrEqual(2000);
  expect((await readPages(`output:${command.call}`)).join('')).toBe(numbered(30_000));
});

test('a flood of output costs bounded disk and live frames', async () => {
  const { start, call, team, dataFolder } = await setUp();
  const command = await start('run_command', { command: 'yes 😀😀😀😀😀😀😀😀😀😀😀 | head -n 400000; echo last' });
  const result = await command.result();
  expect(result).toMatch(/😀\nlast\n\[Exit code 0\.\]$/);
  expect(result).not.toContain('\uFFFD');
  expect(Buffer.byteLength(result)).toBeLessThan(50 * 1024);
  expect(command.live().join('').length).toBeLessThan(257 * 1024);
  expect(statSync(join(dataFolder, 'output', team.conversation, command.call)).size).toBeLessThan(8.5 * 1024 * 1024);
  const path = `output:${command.call}`;
  const lastLine = Number(/up to line (\d+)/.exec(await call('read_file', { path }))[1]);
  expect(await call('read_file', { path, offset: lastLine })).toBe('last\n');
  expect(await failure(call('run_command', { command: 'yes', timeout: 1 }))).toContain('Timed out');
});

test('a command still runs when its output cannot be saved', async () => {
  const { call, dataFolder } = await setUp();
  writeFiles(dataFolder, { output: 'a file in the way' });
  expect(await call('run_command', { command: 'seq 3000' })).toMatch(/could not be saved[\s\S]*3000\n\[Exit code 0/);
});

test.for([
  ['a stubborn grandchild', STUBBORN],
  ['a program in a group of its own', `set -m; ${STUBBORN}`],
])('a finished command leaves nothing behind: %s', async ([, script], context) => {
  needs(context, 'ps');
  needs(context, 'pkill');
  const { call, onDisk } = await setUp();
  const command = `${script} & until [ -s ids ]; do sleep 0.05; done`;
  expect(await call('run_command', { command })).toContain('Exit code 0');
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toEqual([]);
});

test('a stop ends a command whose whole group is suspended', async (context) => {
  needs(context, 'ps');
  const { start, team, onDisk } = await setUp({ ids: '' });
  const command = await start('run_command', { command: 'echo $$ > ids; kill -STOP 0' });
  await expect.poll(() => idsIn(onDisk('ids'))).toHaveLength(1);
  await team.stop();
  expect(await failure(command.result())).toContain('Stopped');
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toEqual([]);
});

test('stopping many commands ends their stubborn grandchildren and no one else', async (context) => {
  needs(context, 'ps');
  const { start, open, onDisk } = await setUp({ ids: '' });
  await start('run_command', { command: STUBBORN });
  const others = await Promise.all(times(20, () => open()));
  const commands = await Promise.all(others.map((other) => other.start('run_command', { command: STUBBORN })));
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toHaveLength(21);
  await Promise.all(others.map(({ team }) => team.stop()));
  await Promise.all(commands.map(({ result }) => failure(result())));
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toHaveLength(1);
});

test('commands die with a server that is killed', async (context) => {
  needs(context, 'ps');
  const { muster, open, onDisk } = await setUp({ ids: '' });
  const command = `echo $PPID >> ids; echo $$ >> ids; ${STUBBORN}`;
  await Promise.all(times(6, async (index) => (await open()).start('run_command', { command, background: index < 3 })));
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toHaveLength(18);
  await muster.kill();
  await expect.poll(() => alive(idsIn(onDisk('ids')))).toEqual([]);
});
