// Where commands and tools find a checkout.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';
import { setUp } from '../../support/tools.ts';
import { COMMIT, edit, read, run, sh } from '../checkpoints/support.ts';
import { branchIn, INIT, startIsolating } from './support.ts';

beforeEach((context) => void [needs(context, 'git'), needs(context, 'bwrap')]);

const OK = '[Exit code 0.]';

test("the project's path leads to the checkout for commands, file tools and checks", async () => {
  const { isolate, workspace } = await startIsolating({ files: { a: 'old\n' } });
  sh(workspace, `ln -s ${workspace}/a absolute; ${INIT}`);
  const { outputs, result } = await isolate(
    {},
    [
      edit(`${workspace}/a`, 'old', 'new'),
      run(`pwd; cat ${workspace}/a absolute; git commit -qam New; git gc -q; git log --format=%s; echo newer > a`),
      call('read_file', { path: 'absolute' }),
      () => (read(workspace, 'a') === 'old\n' ? 'Done.' : 'The project has changed.'),
    ],
    { check: `cd ${workspace} && grep newer a` },
  );
  expect(outputs[1]).toBe(`${workspace}\nnew\nnew\nNew\nCommit\n${OK}`);
  expect(outputs[2]).toContain('newer');
  expect(result).toMatchObject({ kind: 'result', text: 'Done.' });
});

test("with the user's consent, a command reads what was not copied, and nothing of it stays in the checkout", async () => {
  const files = { '.gitignore': 'data\n', 'data/rows': 'rows\n', 'data/site.key': 'key\n', '.env': 'PIN=1\n' };
  const { hire, workspace, team } = await setUp(files, { create: { permissions: 'workspace' } });
  const member = await hire({ isolated: true });
  const command = 'cat .env data/* 2>/dev/null; touch data/new 2>/dev/null; true';
  const result = member.call('run_command', { command, read: ['.env', `${workspace}/data`] });
  for (const count of [1, 2]) {
    await team.until(() => team.all('approval.requested').length === count);
    await team.decide({ approval: team.all('approval.requested').at(-1).approval, allow: true });
  }
  expect(await result).toBe(`PIN=1\nrows\n${OK}`);
  expect(await member.call('run_command', { command: 'ls -A' })).toBe(`.git\n.gitignore\n${OK}`);
  expect(readdirSync(join(workspace, 'data'))).toEqual(['rows', 'site.key']);
});

test('without a sandbox, neither a command that names the project nor a program on PATH reaches it', async () => {
  const workspace = tempFolder({ a: 'kept\n', 'bin/tool': '#!/bin/sh\necho project' });
  sh(workspace, 'chmod +x bin/tool');
  const { isolate } = await startIsolating({ env: { PATH: `${workspace}/bin:${process.env.PATH}` } });
  const { outputs } = await isolate({ workspace, permissions: 'unrestricted' }, [
    run(`rm ${workspace}/a`),
    run('sed -i s/project/checkout/ bin/tool; tool'),
  ]);
  expect(outputs[0]).toContain('would be the project itself and not the checkout');
  expect(outputs[1]).toBe(`checkout\n${OK}`);
  expect(read(workspace, 'a')).toBe('kept\n');
});

test("a member sees no other's checkout, plants nothing in its own git, and has the history in read-only mode", async () => {
  const lender = tempFolder({ a: 'a\n' });
  sh(lender, INIT);
  const { hire, workspace, team, muster } = await setUp({}, { create: { permissions: 'workspace' } });
  sh(workspace, `git clone -q --shared ${lender} .`);
  const [one, other] = [await hire({ isolated: true }), await hire({ isolated: true })];
  const trap = join(tempFolder(), 'sprung');
  await other.call('run_command', { command: 'touch others' });
  const command = `git config core.fsmonitor 'touch ${trap}'; ls; find ~ -name others; git log --format=%s`;
  expect(await one.call('run_command', { command })).toContain('a\nCommit\n');
  expect(sh(muster.environment.HOME, 'grep -rl fsmonitor --include=config . || true')).toBe('');

  await team.request('configure', { permissions: 'readonly' });
  const attempt = 'git log --format=%s; (touch b || touch .git/b) 2>/dev/null || echo refused';
  expect(await other.call('run_command', { command: attempt })).toBe(`Commit\nrefused\n${OK}`);
  expect(readdirSync(workspace)).toEqual(['.git', 'a']);
});

test("a role or hook that a member commits is merged, and still waits for the user's approval", async () => {
  const { isolate, workspace, muster, create, jobs } = await startIsolating({ files: { a: '' } });
  sh(workspace, INIT);
  const waiting = async () => (await (await muster.api('/waiting')).json()).changes.length;
  const { remark } = await isolate({}, [run(`echo '{"mcpServers": {}}' > .mcp.json; ${COMMIT}`)]);
  expect(remark).toMatch(/^Merged into the project: \.mcp\.json\. .*approv/);
  expect(await waiting()).toBe(1);

  jobs.switch = run(`rm .mcp.json; git switch -q ${branchIn(remark)}`);
  await (await create()).say('Please switch');
  expect([read(workspace, '.mcp.json'), await waiting()]).toEqual(['{"mcpServers": {}}\n', 1]);
});
