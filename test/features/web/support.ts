import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { roleFile, startMuster } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

/** A key and a certificate for docs.test that nobody has signed, and the certificate's `file`. */
export function selfSigned(context) {
  const folder = tempFolder();
  const [key, file] = ['key', 'cert'].map((name) => join(folder, name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=docs.test -addext subjectAltName=DNS:docs.test';
  execFileSync(needs(context, 'openssl'), [...request.split(' '), '-keyout', key, '-out', file], { stdio: 'ignore' });
  return { key: readFileSync(key), cert: readFileSync(file), file };
}

/** A loopback server. A page is HTML, or a function of the request and response. `hits` records what arrives. */
export async function startSite(pages = {}, tls = undefined) {
  const hits = [];
  const server = (tls ? createSecureServer(tls) : createServer()).on('request', async (request, response) => {
    const hit = { url: request.url, method: request.method, headers: request.headers, body: await readText(request) };
    hits.push(hit);
    const page = pages[request.url.split('?')[0]];
    const html = typeof page === 'function' ? page(hit, response) : page;
    if (typeof html === 'string') response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
    else if (!page) response.writeHead(404).end('Nothing here.');
  });
  let connections = 0;
  server.on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return {
    server,
    port,
    hits,
    connections: () => connections,
    at: (host, path = '/') => `${tls ? 'https' : 'http'}://${host}:${port}${path}`,
  };
}

export const redirect = (location) => (_hit, response) => response.writeHead(302, { location }).end();
export const serve = (type, body, headers) => (_hit, response) =>
  response.writeHead(200, { 'content-type': type, ...headers }).end(body);

export const refOf = (tree, label) => new RegExp(`${label}.*?\\[ref=(\\w+)\\]`).exec(tree)[1];

/** A real server on a pretend internet, whose first agent has every tool and makes whatever calls the test gives it. */
export async function startAgent({ create, env, header = '', ...options } = {}) {
  const log = join(tempFolder({ lookups: '' }), 'lookups');
  let planned;
  const leader = () => planned.shift() ?? 'Done.';
  const muster = await startMuster({
    script: { leader },
    roles: { 'surfer.md': roleFile('Surfer', header) },
    env: { NODE_OPTIONS: `--import=${new URL('pretend-internet.mjs', import.meta.url)}`, LOOKUP_LOG: log, ...env },
    ...options,
  });
  const team = await muster.create({ role: 'surfer', ...create });

  /** Runs calls in one reply, after the user has said `say`, and answers approvals with `allow`. */
  async function run(calls, { say = 'Go', allow = false } = {}) {
    const from = team.events.length;
    const since = (type) => team.events.slice(from).filter((event) => event.type === type);
    const asked = [];
    planned = [calls];
    await team.send(say);
    for (;;) {
      const next = () => since('approval.requested')[asked.length];
      await team.until(() => next() || since('conversation.state').some(({ state }) => state === 'idle'));
      const approval = next();
      if (!approval) return { results: since('tool.finished'), approvals: since('approval.requested'), asked };
      asked.push(`${approval.kind} ${approval.target}`);
      await team.decide({ approval: approval.approval, allow: typeof allow === 'function' ? allow(approval) : allow });
    }
  }
  const use = (tool) => async (args, how) => {
    const { results, ...rest } = await run([call(tool, args)], how);
    return { ...results[0], ...rest };
  };
  return {
    muster,
    team,
    run,
    fetch: (url, { headers, ...how } = {}) => use('web_fetch')({ url, headers }, how),
    search: (query) => use('web_search')({ query }),
    browse: (action, args, how) => use('browser')({ action, ...args }, how),
    lookups: () => readFileSync(log, 'utf8').split('\n').filter(Boolean),
    /** All that the model was sent and the journal holds. */
    record: () => JSON.stringify([team.events, muster.model.requests.map(({ raw }) => raw)]),
  };
}
