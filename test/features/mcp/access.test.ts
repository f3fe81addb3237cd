import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { roleFile } from '../../support/muster.ts';
import { isRunning } from '../../support/processes.ts';
import { smallServer, startWith } from './support.ts';

test('a role gets the tools that it names, and starts no other server', async () => {
  const [shed, annex] = [smallServer(), smallServer()];
  const headers = {
    Plain: 'tools: Read',
    One: 'tools: mcp__shed__count',
    Most: 'tools: [shed/*]\ndisallowedTools: mcp__shed__burn',
    Gemini: 'tools: [mcp_shed_burn]',
    Without: 'disallowedTools: mcp__shed_annex',
  };
  const roles = Object.fromEntries(
    Object.entries(headers).map(([name, header]) => [`${name}.md`, roleFile(name, header)]),
  );
  const listed = { ...shed.entry, include_tools: ['count', 'burn', 'f*', 'die'], exclude_tools: ['die'] };
  const muster = await startWith({ shed: listed, shed_annex: annex.entry }, { roles });
  await muster.connectTo('shed');
  const toolsOf = async (role) => (await muster.run([], { role })).tools.map((name) => name.replace('mcp__shed__', ''));
  expect(await toolsOf('plain')).toEqual([]);
  expect(await toolsOf('one')).toEqual(['count']);
  expect(await toolsOf('most')).toEqual(['count', 'fail']);
  expect(await toolsOf('gemini')).toEqual(['burn']);
  expect(await toolsOf('without')).toEqual(['count', 'burn', 'fail']);
  expect((await muster.run([call('mcp__shed__burn')], { role: 'one' })).results[0]).toContain('no tool named');
  expect(annex.log()).toEqual([]);
});

test('a tool that is not read-only needs approval, and a read-only conversation refuses it', async () => {
  const shed = smallServer();
  const muster = await startWith({ shed: shed.entry });
  await muster.connectTo('shed');
  const calls = [call('mcp__shed__count'), call('mcp__shed__burn')];
  const { team: careful } = await muster.run(calls, { permissions: 'readonly' });
  expect(careful.all('tool.finished').map(({ outcome }) => outcome)).toEqual(['ok', 'denied']);

  const team = await muster.begin(calls);
  const { approval, tool } = await team.event('approval.requested');
  expect(tool).toBe('mcp__shed__burn');
  expect(shed.log()).not.toContain('tools/call burn');
  await team.decide({ approval, allow: true });
  await team.event('tool.finished', { tool, outcome: 'ok' });
});

test("a workspace's server waits for trust, hides none of the user's until then, and stops when trust is withdrawn", async () => {
  const [own, users] = [smallServer({}, { LABEL: 'the workspace' }), smallServer({}, { LABEL: 'the user' })];
  const files = { '.mcp.json': JSON.stringify({ mcpServers: { shed: own.entry, own: own.entry } }) };
  const muster = await startWith({ shed: users.entry }, { files });
  const count = async () => {
    await muster.connectTo('shed');
    return muster.run([call('mcp__shed__count')]);
  };
  expect((await count()).text).toMatch(/until the user trusts it.*Counted by the user/s);
  expect((await muster.connectTo('own')).error.message).toContain('not trusted');
  const { workspace, servers } = await muster.list();
  expect(servers[0]).toMatchObject({
    state: 'needs-trust',
    runs: expect.stringContaining('small-server.mjs'),
    tools: [],
  });
  expect(own.log()).toEqual([]);

  await muster.json('PATCH', '/settings', { trusted: [workspace] });
  expect((await count()).results).toEqual(['Counted by the workspace']);
  expect((await muster.list()).servers[2]).toMatchObject({ source: 'user', state: 'shadowed' });
  await muster.json('PATCH', '/settings', { trusted: [] });
  await expect.poll(() => own.pids().some(isRunning)).toBe(false);
});

test('the master switch ends the servers, and refuses a call that was waiting for approval', async () => {
  const shed = smallServer();
  const muster = await startWith({ shed: shed.entry });
  await muster.connectTo('shed');
  const team = await muster.begin([call('mcp__shed__burn')]);
  const { approval } = await team.event('approval.requested');
  await muster.json('PATCH', '/settings', { mcp: { enabled: false } });
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  expect(muster.model.requests.at(-1).last).toContain('turned off');
  expect((await muster.run()).tools).toEqual([]);
  expect(await muster.list()).toMatchObject({ enabled: false, servers: [{ state: 'disabled' }] });
  await expect.poll(() => shed.pids().map(isRunning)).toEqual([false]);
});

test('names are made valid and unique, and each reaches its own tool', async () => {
  const odd = ['a.b', 'a b', 'a_b', '数', '量', `${'long'.repeat(20)}1`, `${'long'.repeat(20)}2`];
  const shed = smallServer({ more: [...odd, ...Array.from({ length: 120 }, (_, n) => `t${n}`)] });
  const muster = await startWith({ 'my shed': shed.entry });
  const names = (await muster.connectTo('my shed')).servers[0].tools.map(({ name }) => name);
  expect(names[0]).toBe('mcp__my_shed__count');
  expect(new Set(names.filter((name) => /^[\w-]{1,64}$/.test(name))).size).toBe(134);
  const { results } = await muster.run([names.slice(7, 14).map((name) => call(name))]);
  expect(results).toEqual(odd.map((name) => `This is ${name}.`));
});
