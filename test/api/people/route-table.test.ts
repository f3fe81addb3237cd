import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { startServer } from '../../../server/app/main.ts';
import { DataFolder } from '../../../server/platform/data/data-folder.ts';
import { tempFolder } from '../../support/folders.ts';
import { invite } from './support.ts';

// The server runs from its source here, so that it can be given a feature. Only its threads come from the build.
vi.mock('node:worker_threads', async (original) => {
  const threads = await original();
  class Worker extends threads.Worker {
    constructor(file, options) {
      super(String(file).replace(/server\/app\/([\w-]+\.js)$/, 'dist/$1'), options);
    }
  }
  return { ...threads, Worker };
});
vi.stubGlobal('BUILD_ID', 'test');

// Other files share this worker's modules, which must neither lack the mock here nor keep it afterwards.
vi.hoisted(() => vi.resetModules());
afterAll(() => {
  vi.doUnmock('node:worker_threads');
  vi.resetModules().unstubAllGlobals();
});

async function start(extend) {
  const folders = { workspace: tempFolder(), roles: [], skills: [], workflows: [] };
  const server = await startServer(new DataFolder(tempFolder()), {
    host: '127.0.0.1',
    port: 0,
    env: {},
    extend,
    ...folders,
  });
  onTestFinished(() => server.close());
  const api = (path, init) =>
    fetch(`${server.url}/api${path}`, { ...init, headers: { authorization: `Bearer ${server.token}` } });
  return { ...server, ...folders, api };
}

test('a route that declares no rights answers only an owner', async () => {
  const { Hono } = await import('hono');
  const muster = await start(() => [{ routes: new Hono().get('/extra', (c) => c.json({})) }]);
  expect((await muster.api('/extra')).status).toBe(200);
  expect((await (await invite(muster, 'Olga', 'operator')).api('/extra')).status).toBe(403);
});
