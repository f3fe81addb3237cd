import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { hostServer, startSandbox } from './support.ts';

const serve = (port, host) =>
  `node -e "require('http').createServer((_, out) => out.end('inside')).listen(${port}, '${host}')"`;

test("the host's loopback and sockets are out of reach", async (context) => {
  needs(context, 'curl');
  const { run, workspace, team } = await startSandbox(context);
  const sockets = [join(workspace, 'a.sock'), join(tempFolder(), 'b.sock')];
  const [web, ...others] = await Promise.all([hostServer(), ...sockets.map((path) => hostServer(undefined, path))]);
  const tries = [web.host, ...sockets.map((path) => `--unix-socket ${path} localhost`)];
  expect(await run(tries.map((where) => `curl -s ${where}; echo $?`).join(';'))).toBe('7\n7\n7\n[Exit code 0.]');
  expect([web, ...others].flatMap(({ requests }) => requests)).toEqual([]);
  expect(team.all('approval.requested')).toEqual([]);
});

test.for([
  ['a request', ''],
  ['a tunnel', '-p'],
])('%s through the proxy needs approval, which serves one command', async ([, flag], context) => {
  needs(context, 'curl');
  const { run, answer } = await startSandbox(context);
  const web = await hostServer();
  const curl = `curl -s ${flag} --noproxy ''`;
  const allowed = run(`echo $http_proxy > proxy; ${curl} ${web.host}/a; ${curl} ${web.host}/b`);
  expect(await answer(true)).toMatchObject({ kind: 'private-host', target: web.host });
  expect(await allowed).toBe('from the hostfrom the host\n[Exit code 0.]');

  const refused = run(`${curl} -x $(cat proxy) ${web.host}/c; ${curl} ${web.host}/d`);
  await answer(false);
  expect(await refused).toContain(`[No connection to ${web.host}: `);
  expect(web.requests).toEqual(['/a', '/b']);
});

test('npm installs from a listed registry, and runs the tests, unasked', async (context) => {
  needs(context, 'npm');
  const source = tempFolder({
    'package/package.json': '{"name":"six","version":"1.0.0"}',
    'package/index.js': 'exports.n = 6',
  });
  const tarball = execFileSync('tar', ['cz', 'package'], { cwd: source });
  const registry = await hostServer((path) => {
    const version = { name: 'six', version: '1.0.0', dist: { tarball: `http://${registry.host}/six.tgz` } };
    return path === '/six.tgz' ? tarball : JSON.stringify({ name: 'six', versions: { '1.0.0': version } });
  });
  const files = {
    '.npmrc': `registry=http://${registry.host}/\naudit=false\nupdate-notifier=false`,
    'package.json': JSON.stringify({ scripts: { test: `node -p "require('six').n * 7"` } }),
  };
  const { run, team, workspace } = await startSandbox(context, { files, settings: { hosts: [registry.host] } });
  expect(await run('npm install six && npm test')).toContain('42\n[Exit code 0.]');
  expect(readFileSync(join(workspace, 'node_modules/six/index.js'), 'utf8')).toBe('exports.n = 6');
  expect(team.all('approval.requested')).toEqual([]);
});

test("a server is reachable by the conversation's next command and by the user, and by no other conversation", async (context) => {
  needs(context, 'curl');
  const { muster, team, run, use, open } = await startSandbox(context);
  const taken = await hostServer();
  const servers = async () => (await (await muster.api(`/conversations/${team.conversation}/servers`)).json()).servers;
  await run(`${serve(taken.port, '0.0.0.0')} & ${serve(0, 'localhost')}`, { background: true });
  await expect.poll(servers).toHaveLength(2);
  for (const { port, hostPort, url } of await servers()) {
    expect(hostPort === port).toBe(port !== taken.port);
    expect(await (await fetch(url)).text()).toBe('inside');
    expect(await run(`curl -s localhost:${port}`)).toBe('inside\n[Exit code 0.]');
    expect((await use('web_fetch', { url: `http://localhost:${port}/` })).output).toContain('inside');
    expect(await (await open()).run(`curl -s localhost:${port}`)).toBe('[Exit code 7.]');
  }
  const [{ url }] = await servers();
  await team.stop();
  await expect.poll(servers).toEqual([]);
  await expect(fetch(url)).rejects.toThrow();
  expect((await muster.api('/conversations/none/servers')).status).toBe(404);
});
