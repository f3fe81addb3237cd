import { once } from 'node:events';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket, { WebSocketServer } from 'ws';
import { listen } from '../../../server/api/listen.ts';
import { localSignals } from '../../../server/platform/signals.ts';
import { Connection } from '../../../shared/client/connection.ts';
import { tempFolder } from '../../support/folders.ts';

afterEach(() => void vi.useRealTimers());

test('the server closes a socket that stops answering pings, and keeps one that answers', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const services = { routes: [], signals: localSignals(), store: { records: async () => [] } };
  const listener = await listen(services, { host: '127.0.0.1', port: 0, token: 'token', clientFolder: tempFolder() });
  onTestFinished(listener.close);
  const [alive, dead] = [true, false].map(
    (autoPong) => new WebSocket(`${listener.url}/ws`, { headers: { authorization: 'Bearer token' }, autoPong }),
  );
  await Promise.all([once(alive, 'open'), once(dead, 'open')]);

  vi.advanceTimersByTime(30_000);
  await once(alive, 'ping');
  // Its reply comes after the server has read the pong.
  alive.send('{"type": "ping", "id": "1"}');
  await once(alive, 'message');
  vi.advanceTimersByTime(30_000);
  await Promise.all([once(dead, 'close'), once(alive, 'ping')]);
  expect(alive.readyState).toBe(WebSocket.OPEN);
});

test('a connection whose server has gone silent connects again', async () => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const states = [];
  let changed;
  const onOnline = (online) => changed(states.push(online));
  const change = () =>
    new Promise((resolve) => {
      changed = resolve;
    });
  const connection = new Connection({
    url: `http://127.0.0.1:${server.address().port}`,
    token: 'token',
    WebSocket,
    onOnline,
  });
  onTestFinished(() => {
    connection.close();
    server.close();
  });
  await change();
  vi.advanceTimersByTime(31_000);
  await change();
  expect(states).toEqual([true, false, true]);
});
