import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { prepare } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { delta, finish, streaming } from './provider.ts';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

test('a model is reached through HTTPS_PROXY, and trusted by NODE_EXTRA_CA_CERTS', async (context) => {
  const cwd = tempFolder();
  const flags =
    'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=model -addext subjectAltName=IP:127.0.0.1,IP:127.0.0.2';
  execFileSync(needs(context, 'openssl'), flags.split(' '), { cwd, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name)));
  const answer = streaming(delta({ content: 'Reached.' }), finish());
  const port = await listen(createSecureServer({ key, cert }, (_, response) => answer(response)));
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    tunnels.push([url, headers['proxy-authorization']]);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(port, '127.0.0.1').on('error', () => {});
    socket
      .on('error', () => {})
      .pipe(onward)
      .pipe(socket);
  });
  const HTTPS_PROXY = `http://me:pass@127.0.0.1:${await listen(proxy)}`;
  const run = async (host, more) => {
    const env = { HTTPS_PROXY, MUSTER_MODEL: 'small', OPENAI_BASE_URL: `https://${host}:${port}/v1`, ...more };
    return (await prepare({ env })).launch(['run', 'Go']).ended;
  };

  const trusted = { NODE_EXTRA_CA_CERTS: join(cwd, 'cert') };
  // Only the proxy leads from 127.0.0.2 to the model.
  const [proxied, direct, untrusted] = await Promise.all([
    run('127.0.0.2', trusted),
    run('127.0.0.1', trusted),
    run('127.0.0.1'),
  ]);
  expect([proxied.stdout.trim(), direct.stdout.trim()]).toEqual(['Reached.', 'Reached.']);
  expect(tunnels).toEqual([[`127.0.0.2:${port}`, `Basic ${btoa('me:pass')}`]]);
  expect(untrusted.stderr).toContain('NODE_EXTRA_CA_CERTS');
});
