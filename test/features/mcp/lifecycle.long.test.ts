// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how mcp.json names a variable
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { isRunning } from '../../support/processes.ts';
import { smallServer, startWith } from './support.ts';

const shedCall = (tool) => call(`mcp__shed__${tool}`);

async function startShed(options, more) {
  const shed = smallServer(options);
  const muster = await startWith({ shed: { ...shed.entry, ...more } });
  await muster.connectTo('shed');
  return { shed, muster };
}

test('once its tools are known, a server starts only at its first call, and is shared', async () => {
  const { shed, muster } = await startShed();
  await muster.restart('SIGTERM');
  expect((await muster.run()).tools).toContain('mcp__shed__count');
  expect(shed.pids()).toHaveLength(1);
  const both = await muster.run([[shedCall('count'), shedCall('count')]]);
  expect(both.results).toEqual(['Counted by nobody', 'Counted by nobody']);
  await muster.run([shedCall('count')]);
  expect(shed.pids()).toHaveLength(2);
});

test.each(['SIGKILL', 'SIGTERM'])('a stubborn server and its child end with Muster on %s', async (signal) => {
  const { shed, muster } = await startShed({ stubborn: true });
  expect(shed.pids().map(isRunning)).toEqual([true, true]);
  await muster.kill(signal);
  await expect.poll(() => shed.pids().map(isRunning)).toEqual([false, false]);
});

test('turns go on without a slow server, and have its tools once it is ready', async () => {
  const ready = join(tempFolder(), 'ready');
  const shed = smallServer({ waitsFor: ready });
  const muster = await startWith({ shed: shed.entry });
  expect(await muster.run()).toMatchObject({ tools: [], text: expect.stringContaining('shed is still starting') });
  writeFileSync(ready, '');
  await expect.poll(async () => (await muster.list()).servers[0].state).toBe('connected');
  expect((await muster.run([shedCall('count')])).text).toMatch(/shed is ready.*Counted/s);
  expect(shed.pids()).toHaveLength(1);
});

test('broken servers are explained without their secrets, and are not started again for each turn', async () => {
  const web = createServer((request, response) => response.writeHead(401).end(`Not ${request.headers.authorization}`));
  await once(web.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => web.close().closeAllConnections());
  const shed = smallServer({ crashes: true }, { SHED_KEY: 'key-0123456789' });
  const muster = await startWith({
    shed: shed.entry,
    lost: { command: 'no-such-program' },
    moved: { command: 'true', cwd: 'gone' },
    web: { url: `http://127.0.0.1:${web.address().port}/`, headers: { Authorization: 'Bearer web-0123456789' } },
    unset: { command: 'true', args: ['${NO_SUCH}'] },
    greedy: { command: 'true', env: { KEY: '${OPENAI_API_KEY}' } },
  });
  await muster.run();
  const errors = async () => (await muster.list()).servers.map(({ error }) => error);
  await expect
    .poll(errors)
    .toEqual([
      'Its process ended with code 3. The key [redacted secret] was refused',
      expect.stringContaining('no-such-program was not found'),
      expect.stringContaining('gone does not exist'),
      expect.stringMatching(/HTTP 401.*Not Bearer \[redacted secret\]/),
      'the variable NO_SUCH is not set',
      expect.stringContaining("OPENAI_API_KEY is one of Muster's own secrets"),
    ]);
  const { text } = await muster.run();
  expect(text).toContain('shed cannot be used');
  expect(text).not.toContain('0123456789');
  expect(shed.pids()).toHaveLength(1);
});

test('a server that dies in a call is not sent that call again, and starts anew for the next', async () => {
  const { shed, muster } = await startShed();
  const { results } = await muster.run([shedCall('die'), shedCall('count'), shedCall('fail'), shedCall('smudge')]);
  expect(results).toEqual([
    expect.stringContaining('ended with code 7'),
    'Counted by nobody',
    expect.stringContaining('No such shelf'),
    '[An image is left out: it is damaged or incomplete.]',
  ]);
  expect(shed.log().filter((line) => line === 'tools/call die')).toHaveLength(1);
});

test('a call times out, and the server is told', async () => {
  const { shed, muster } = await startShed({}, { timeout_seconds: 0.2 });
  expect((await muster.run([shedCall('hang')])).results[0]).toContain('no answer within 0.2 s');
  await expect.poll(shed.log).toContain('notifications/cancelled');
});

test('stopping an agent cancels its call, and leaves the server running', async () => {
  const { shed, muster } = await startShed({}, { timeout_seconds: 600 });
  const team = await muster.begin([shedCall('hang')]);
  await expect.poll(shed.log).toContain('tools/call hang');
  await team.stop();
  await team.event('tool.finished', { outcome: 'interrupted' });
  await expect.poll(shed.log).toContain('notifications/cancelled');
  expect(shed.pids().map(isRunning)).toEqual([true]);
});

test('an edited entry replaces its process, a removed one ends it, and the others keep theirs', async () => {
  const [shed, barn] = [smallServer(), smallServer()];
  const muster = await startWith({ shed: shed.entry, barn: barn.entry });
  await Promise.all([muster.connectTo('shed'), muster.connectTo('barn')]);
  muster.configure({ shed: { ...shed.entry, env: { ...shed.entry.env, LABEL: 'Ann' } }, barn: barn.entry });
  await expect.poll(() => shed.pids().map(isRunning)).toEqual([false]);
  await muster.connectTo('shed');
  expect((await muster.run([shedCall('count')])).results).toEqual(['Counted by Ann']);
  muster.configure({ barn: barn.entry });
  await expect.poll(() => shed.pids().map(isRunning)).toEqual([false, false]);
  expect(barn.pids().map(isRunning)).toEqual([true]);
});

test('a workspace that is removed does not stop the others', async () => {
  const { shed, muster } = await startShed();
  const workspace = tempFolder();
  await muster.run([shedCall('count')], { workspace });
  rmSync(workspace, { recursive: true });
  muster.configure({});
  await expect.poll(() => shed.pids().map(isRunning), { timeout: 15_000 }).toEqual([false, false]);
  expect((await muster.list()).servers).toEqual([]);
});

test('a server can announce new tools', async () => {
  const { muster } = await startShed();
  await muster.run([shedCall('grow')]);
  await expect.poll(async () => (await muster.run()).tools).toContain('mcp__shed__sprout');
});

test('a tool that was remembered as read-only, and no longer is, does not run unasked', async () => {
  const { shed, muster } = await startShed();
  shed.stopBeingReadOnly();
  await muster.restart();
  expect((await muster.run([shedCall('count')])).results[0]).toContain('no longer read-only');
  expect(shed.log()).not.toContain('tools/call count');
});
