import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { TOKEN } from './muster.ts';

/** A socket with no client logic in the way, for tests that break the rules. `frames` collects what arrives. */
export async function rawSocket(muster, headers = { authorization: `Bearer ${TOKEN}` }) {
  const socket = new WebSocket(`${muster.url.replace('http', 'ws')}/ws`, { headers });
  onTestFinished(() => socket.terminate());
  const frames = [];
  socket.on('message', (data) => frames.push(...JSON.parse(data)));
  await once(socket, 'open');
  socket.on('error', () => {});
  return Object.assign(socket, {
    frames,
    command: (fields) => socket.send(JSON.stringify({ id: fields.type, ...fields })),
  });
}
