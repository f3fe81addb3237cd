import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { isWaiting, sh } from '../checkpoints/support.ts';
import { hostServer, startSandbox } from './support.ts';

const OK = '[Exit code 0.]';
const MAKEFILE = 'include .env\nall:\n\t@echo $(WORD)\n';
const NODE = 'node --env-file=.env -p process.env.WORD';

test('a result names what the sandbox kept from a command, and the narrowest way on', async (context) => {
  needs(context, 'make');
  const other = tempFolder({ 'my notes/a.txt': 'a' });
  const [web] = await Promise.all([hostServer(), hostServer(undefined, join(other, 'service.sock'))]);
  const files = { '.env': 'WORD=private', 'api/.env.local': '', Makefile: MAKEFILE };
  const { run, muster } = await startSandbox(context, { files, env: { DEPLOY_TOKEN: 'private' } });
  const connect = (to) => `node -e "net.connect(${to})"`;
  const hints = {
    make: 'read: [".env"]',
    [NODE]: 'read: [".env"]',
    'cd api; cat .env.local | tail': 'read: ["api/.env.local"]',
    'set -u; echo $WORD': 'hides .env, which sets WORD',
    'set -u; echo $DEPLOY_TOKEN': 'leaves out $DEPLOY_TOKEN',
    [`cat "${other}/my notes/a.txt"`]: `read: ["${other}/my notes/a.txt"]`,
    [`cd ${other}`]: `read: ["${other}"]`,
    [`touch ${other}/new`]: `cannot write to ${other}/new`,
    [`touch ${muster.roleFolder}/new`]: `cannot write to ${muster.roleFolder}/new`,
    [`node -e "fs.promises.mkdir('${muster.roleFolder}/a', { recursive: true })"`]: `cannot write to ${muster.roleFolder}/a`,
    [connect(`'${other}/service.sock'`)]: `cannot reach ${other}/service.sock`,
    [connect(`${web.port}, '127.0.0.1'`)]: `add localhost:${web.port}`,
    'touch a; ln a /tmp/a': 'separate disks',
  };
  for (const [command, hint] of Object.entries(hints)) expect(await run(command), command).toContain(hint);

  const ownFaults = [
    'cat missing.txt',
    'cat .env.local',
    `cat ${other}/missing.txt`,
    'touch /tmp/mine; chmod 000 /tmp/mine; cat /tmp/mine',
    'echo "Read-only file system"',
    'ls -a; exit 1',
    'set -u; echo $OTHER_WORD',
    `cat ${muster.data}/muster.db`,
  ];
  for (const command of ownFaults) expect(await run(command), command).not.toMatch(/sandbox/i);
});

test('`read` asks, and shows one file or folder to that command alone', async (context) => {
  const other = tempFolder({ 'a.txt': 'a\n', 'server.key': 'private' });
  const { run, answer, team, muster, workspace } = await startSandbox(context, { files: { '.env': 'WORD=word' } });
  const refused = run('touch ran', { read: ['.env'] });
  expect(await answer(false)).toMatchObject({ kind: 'read', target: '.env' });
  await refused;
  expect(await run('ls')).toBe(OK);

  const allowed = run(`${NODE}; (echo > .env) 2>&-; true`, { read: '.env' });
  await answer(true, { remember: true });
  expect(await allowed).toMatch(/^word\n/);
  expect(readFileSync(join(workspace, '.env'), 'utf8')).toBe('WORD=word');
  expect(await run(NODE)).toContain('hides .env');
  expect(await run(NODE, { read: ['.env'] })).toBe(`word\n${OK}`);

  const folder = run(`cd ${other}; cat a.txt; ! cat server.key 2>&- && ! touch b 2>&-`, { read: [other] });
  expect(await answer(true)).toMatchObject({ kind: 'read', target: other });
  expect(await folder).toBe(`a\n${OK}`);
  expect(await run(`sleep 0.2; ls ${other}`)).toContain(`hides ${other}`);

  const faults = {
    '~': 'holds too much',
    [muster.data]: 'private data folder',
    '/proc/self': 'its own',
    gone: 'does not exist',
  };
  for (const [path, fault] of Object.entries(faults)) expect(await run('true', { read: [path] })).toContain(fault);
  expect(team.all('approval.requested')).toHaveLength(3);
});

test('a .env that the team wrote works, even after a restart, until the user writes to it', async (context) => {
  needs(context, 'make');
  const { run, use, muster, team, workspace } = await startSandbox(context, { files: { Makefile: MAKEFILE } });
  await use('write_file', { path: '.env', content: 'WORD=one\n' });
  expect(await run(`make; ${NODE}; echo WORD=two >> .env`)).toBe(`one\none\n${OK}`);
  await run('mkdir api; cp .env api/');
  await muster.restart();
  expect(await run(`make; cd api; ${NODE}`)).toBe(`two\ntwo\n${OK}`);
  expect(team.all('approval.requested')).toEqual([]);

  writeFiles(workspace, { '.env': 'WORD=private' });
  expect(await run('make')).toContain('hides .env');
});

test("the user's .env stays hidden after an approved edit", async (context) => {
  const { run, use, answer } = await startSandbox(context, { files: { '.env': 'A=1\nB=private\n' } });
  const edited = use('edit_file', { path: '.env', old_text: 'A=1', new_text: 'A=2' });
  await answer(true);
  expect(await edited).toMatchObject({ outcome: 'ok' });
  expect(await run('cat .env')).toContain('hides .env');
});

test("the user's .env stays hidden after a restart, though their editor replaced it during a command", async (context) => {
  const { run, muster, team, workspace } = await startSandbox(context, { files: { '.env': 'A=1\n' } });
  const running = run('echo begun; until [ -e go ]; do sleep 0.05; done');
  await isWaiting(team);
  sh(workspace, 'echo A=private > saved; mv saved .env; touch go');
  await running;
  await muster.restart();
  expect(await run('cat .env')).toContain('hides .env');
});
