import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** A loopback relay in front of a test's own database. Its `url` leads there, and each mishap strikes one statement. */
export async function startProxy(databaseUrl) {
  const url = new URL(databaseUrl);
  const { hostname, port } = url;
  const sockets = [];
  let mishap;

  const server = createServer((client) => {
    const database = connect(port, hostname);
    let onAnswer = (bytes) => client.write(bytes);
    let held;
    for (const socket of [client, database]) sockets.push(socket.on('error', () => {}).setNoDelay());
    client.on('close', () => held || database.destroy());
    database.on('close', () => client.destroy());
    database.on('data', (bytes) => onAnswer(bytes));
    client.on('data', (bytes) => {
      const { words, kind, struck } = mishap ?? {};
      if (words && bytes.includes(words)) {
        mishap = undefined;
        if (kind === 'delay') {
          held = [];
          struck(() => {
            database.write(Buffer.concat(held));
            held = undefined;
          });
        } else
          onAnswer = (answer) => {
            // ReadyForQuery follows the commit.
            if (!answer.includes('Z\0\0\0\x05')) return;
            if (kind === 'cut') client.destroy();
            struck();
          };
      }
      if (held) held.push(bytes);
      else database.write(bytes);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  url.port = server.address().port;

  const next = (kind) => (words) =>
    new Promise((struck) => {
      mishap = { words, kind, struck };
    });
  return {
    url: url.href,
    /** The next statement that holds `words` commits, and its connection breaks before the answer. */
    cutAfter: next('cut'),
    /** The same, but the connection stays open and silent. */
    muteAfter: next('mute'),
    /** It is held back. Resolves with how to deliver it, which works even if its sender has gone. */
    delay: next('delay'),
  };
}
