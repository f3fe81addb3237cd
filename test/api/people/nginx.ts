import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../../support/folders.ts';

export const NAME = 'muster.example.com';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Runs the configuration of docs/people.md, with this test's ports and files. Gives the certificate. */
export function startNginx(nginx, openssl, port, upstream) {
  const cwd = tempFolder();
  const flags = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout muster.key -out muster.crt -subj /CN=${NAME} -addext subjectAltName=DNS:${NAME}`;
  execFileSync(openssl, flags.split(' '), { cwd, stdio: 'ignore' });
  const documented = /```nginx\n(.*?)```/s
    .exec(readFileSync(new URL('../../../docs/people.md', import.meta.url), 'utf8'))[1]
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replace('http://127.0.0.1:4870', upstream)
    .replaceAll('/etc/ssl/', `${cwd}/`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${cwd}/${kind};`,
  );
  const config = `daemon off; master_process off; pid ${cwd}/pid; events {} http { access_log off; ${temporary.join(' ')}\n${documented}}`;
  writeFileSync(join(cwd, 'nginx.conf'), config);
  const child = spawn(nginx, ['-e', 'stderr', '-c', join(cwd, 'nginx.conf')], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const ended = once(child, 'exit');
  onTestFinished(() => child.kill('SIGKILL') && ended);
  return readFileSync(join(cwd, 'muster.crt'));
}
