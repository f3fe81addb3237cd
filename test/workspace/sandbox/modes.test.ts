import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { roleFile } from '../../support/muster.ts';
import { hostServer, startSandbox } from './support.ts';

test('escalate asks and then runs outside, as everything does in unrestricted', async (context) => {
  const { run, answer, open, muster } = await startSandbox(context);
  const outside = tempFolder();
  for (const [name, escalate, allow] of [
    ['a', 'It needs the host', true],
    ['b', true, true],
    ['c', true, false],
  ]) {
    const result = run(`touch ${outside}/${name}`, { escalate });
    expect(await answer(allow)).toMatchObject({ kind: 'escalate', target: `touch ${outside}/${name}` });
    await result;
  }
  await run(`touch ${outside}/d`, { escalate: false });
  await (await open({ permissions: 'unrestricted' })).run(`touch ${outside}/e`);
  expect(readdirSync(outside)).toEqual(['a', 'b', 'e']);
  expect(await (await muster.api('/sandbox')).json()).toEqual({ available: true, kind: 'bubblewrap' });
});

test('readonly runs a command with nothing to change and no network', async (context) => {
  const web = await hostServer();
  const options = { files: { a: 'text\n' }, settings: { hosts: [web.host] }, create: { permissions: 'readonly' } };
  const { run, use, workspace } = await startSandbox(context, options);
  expect(await run(`cat a; rm a; touch b; echo > /dev/tcp/127.0.0.1/${web.port}`)).toMatch(
    /^text\n.*Read-only.*Read-only.*refused/s,
  );
  expect(await use('run_command', { command: 'touch b', escalate: true })).toMatchObject({ outcome: 'denied' });
  expect(readdirSync(workspace)).toEqual(['a']);
});

test('where no sandbox works, Muster says why and every command asks', async (context) => {
  const programs = tempFolder({ bwrap: '#!/bin/sh\necho no namespaces here >&2; exit 1' });
  chmodSync(join(programs, 'bwrap'), 0o755);
  const { muster, run, answer } = await startSandbox(context, { env: { PATH: `${programs}:${process.env.PATH}` } });
  expect(await (await muster.api('/sandbox')).json()).toMatchObject({
    available: false,
    reason: expect.stringContaining('no namespaces here'),
  });
  const result = run('echo ran');
  expect(await answer(true)).toMatchObject({ kind: 'escalate' });
  expect(await result).toContain('ran');
  expect(muster.model.requests[0].text).toMatch(/every command needs approval.*no namespaces here/);
});

test('a background command is listed, takes input and is killed', async (context) => {
  const { team, run, use, open, workspace } = await startSandbox(context);
  await run('read name; touch "$name"; cat; touch closed; sleep 300', { background: true });
  const { call: id } = team.all('tool.finished')[0];
  expect((await use('manage_commands', { action: 'list' })).output).toContain(`${id} (leader): read name`);
  expect(await (await open()).use('manage_commands', { action: 'kill', id })).toMatchObject({ outcome: 'error' });
  await use('manage_commands', { action: 'input', id, text: 'typed' });
  await use('manage_commands', { action: 'input', id });
  await expect.poll(() => ['typed', 'closed'].map((name) => existsSync(join(workspace, name)))).toEqual([true, true]);
  await use('manage_commands', { action: 'kill', id });
  expect(await team.event('message.queued', { job: id })).toMatchObject({ urgency: 'quiet' });
  expect((await use('manage_commands', { action: 'list' })).output).toBe('No command is running.');
});

test('input gets round no approval, mode or rule', async (context) => {
  const roles = { 'narrow.md': roleFile('Narrow', 'tools: Bash(cat:*)') };
  const { team, run, use, answer, open, workspace } = await startSandbox(context, { roles });
  const type = (using, { call: id }) => using('manage_commands', { action: 'input', id, text: 'touch typed' });

  await Promise.all([run('bash', { background: true, escalate: true }), answer(true)]);
  const [refused, asked] = await Promise.all([type(use, team.all('tool.finished')[0]), answer(false)]);
  expect([refused.outcome, asked.kind, asked.remember]).toEqual(['denied', 'escalate', []]);

  const shell = await use('run_command', { command: 'bash', background: true });
  await team.request('configure', { permissions: 'readonly' });
  expect(await type(use, shell)).toMatchObject({ outcome: 'denied' });

  const narrow = await open({ role: 'narrow' });
  const reader = await narrow.use('run_command', { command: 'cat', background: true });
  expect([reader.outcome, (await type(narrow.use, reader)).outcome]).toEqual(['ok', 'denied']);
  expect(existsSync(join(workspace, 'typed'))).toBe(false);
});
