import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { createMuster } from '../../../dist/embed.js';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { call, hang } from '../../support/model.ts';
import { prepare } from '../../support/muster.ts';
import { freshDatabase } from '../../support/postgres.ts';
import { embed } from './support.ts';

test('two run side by side, each with its own model, and a folder has one at a time', async () => {
  const a = await embed({ script: { leader: ['From A', 'A again'] } });
  const b = await embed({ script: { leader: ['From B', 'B again'] } });
  const [first, second] = await Promise.all([a.muster.run('Go'), b.muster.run('Go')]);
  expect([first.answer, second.answer]).toEqual(['From A', 'From B']);
  await expect(a.reopen()).rejects.toThrow('Another Muster holds');

  await a.muster.close();
  await expect(a.muster.run('Go')).rejects.toThrow('shut down');
  expect((await b.muster.run('More', { conversation: second.conversation })).answer).toBe('B again');
  const reopened = await a.reopen();
  expect((await reopened.run('More', { conversation: first.conversation })).answer).toBe('A again');
  expect(a.model.requests[1].text).toContain('From A');
});

test('a signal stops the team, and closing ends a run and pauses its conversation', async () => {
  const { muster, model, reopen } = await embed({ script: { leader: [hang('One'), hang('Two')] } });
  const stop = new AbortController();
  const stopped = muster.run('Go', { signal: stop.signal }).catch((error) => error);
  await expect.poll(() => model.requests.length).toBe(1);
  stop.abort();
  expect((await stopped).message).toMatch(/paused.*stopped/);
  await expect.poll(() => model.requests[0].aborted).toBe(true);

  const cut = muster.run('Go').catch((error) => error);
  await expect.poll(() => model.requests.length).toBe(2);
  await muster.close();
  expect(await cut).toMatchObject({ name: 'RunError', message: 'Muster was shut down.' });
  const { state } = await (await reopen()).client.read((await cut).conversation);
  expect(state.paused).toBe('Muster was shut down.');
});

test('behind a reverse proxy, the link is the public one', async () => {
  const { muster } = await embed({ script: {}, publicUrl: 'https://muster.example.com' });
  expect(muster.link).toBe(`https://muster.example.com/#token=${muster.token}`);
  expect((await muster.client.request('ping', {})).ok).toBe(true);
});

test('a wrong option is refused by name', async () => {
  const data = tempFolder();
  const tool = { name: 'a', description: 'A.', parameters: z.object({}), run() {} };
  for (const [options, words] of [
    [{ guardRails: [] }, 'guardRails'],
    [{ workspace: join(data, 'none') }, 'workspace is not a folder'],
    [{ tools: [{ ...tool, name: 'a b' }] }, 'tools[0].name'],
    [{ tools: [{ ...tool, parameters: z.object({ at: z.date() }) }] }, 'tools[0].parameters'],
    [{ env: { MUSTER_CONTEXT_WINDOW: 32_000 } }, 'env must hold only text'],
    [{ tools: [tool, tool] }, 'a name of their own'],
    [{ guardrails: [{ on: 'reply', check() {} }] }, 'guardrails[0].on'],
    [{ guardrails: [{ on: 'input', roles: ['team-leadr'], check() {} }] }, 'no role has the id "team-leadr"'],
  ])
    await expect(createMuster({ data, ...options })).rejects.toThrow(words);
});

test.for(['SQLite', 'PostgreSQL'])(
  'on %s, a program keeps its signals, and ends by itself after failed starts, work and close()',
  async (store, context) => {
    const env = { MUSTER_DATABASE_URL: store === 'PostgreSQL' ? await freshDatabase(context) : '' };
    const site = createServer((_, response) => response.setHeader('content-type', 'text/html').end('<p>A page</p>'));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => site.close());
    const { data, workspace, environment, model } = await prepare({
      script: {
        leader: [
          call('write_file', { path: 'a.txt', content: 'a' }),
          call('run_command', { command: 'sleep 1000', background: true }),
          call('web_fetch', { url: `http://127.0.0.1:${site.address().port}/` }),
          call('mcp__shed__count'),
          call('app__hangs'),
        ],
      },
    });
    const shed = {
      command: process.execPath,
      args: [fileURLToPath(new URL('../../features/mcp/small-server.mjs', import.meta.url))],
      env: { LOG: join(workspace, 'log'), OPTIONS: '{}' },
    };
    writeFiles(data, { 'mcp.json': JSON.stringify({ mcpServers: { shed } }) });
    const program = `
    import { createServer } from 'node:net';
    import { createMuster } from ${JSON.stringify(new URL('../../../dist/embed.js', import.meta.url))};
    import { z } from 'zod';
    const options = ${JSON.stringify({ data, workspace, env })};
    const mistyped = ${JSON.stringify(tempFolder({ 'settings.json': '{' }))};
    await createMuster({ ...options, data: mistyped }).catch((error) => console.log(/settings.json/.test(error.message)));
    const taken = createServer();
    await new Promise((listening) => taken.listen(0, '127.0.0.1', listening));
    await createMuster({ ...options, port: taken.address().port }).catch((error) => console.log(error.message));
    taken.close();
    const run = () => new Promise(() => void muster.close());
    const tools = [{ name: 'hangs', description: 'Hangs.', parameters: z.object({}), timeout: 1000, run }];
    const muster = await createMuster({ ...options, tools });
    await muster.run('Go', { onApproval: () => true }).catch((error) => console.log(error.message));
    console.log(['SIGINT', 'SIGTERM', 'SIGHUP'].flatMap((name) => process.listeners(name)).length);`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], {
      env: environment,
      timeout: 45_000,
    });
    expect(stdout).toMatch(/^true\nPort \d+ is in use.*\nMuster was shut down.\n0\n$/);
    expect(model.requests.at(-1).text).toMatch(/A page.*Counted by nobody/s);
  },
);
