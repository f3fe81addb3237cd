import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket, { WebSocketServer } from 'ws';
import { textMessage } from '../../../server/api/socket/text-message.ts';

test('a client reads messages on both sides of each change in the header’s size', async () => {
  const texts = [2, 125, 126, 65_535, 65_536].map((bytes) => `é${'x'.repeat(bytes - 2)}`);
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close());
  server.on('connection', (socket, request) => {
    for (const text of texts) request.socket.write(textMessage(text));
    socket.close();
  });
  await once(server, 'listening');

  const received = [];
  const client = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  client.on('message', (bytes, isBinary) => received.push(isBinary ? bytes : String(bytes)));
  await once(client, 'close');
  expect(received).toEqual(texts);
});
