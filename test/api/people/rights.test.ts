// The indirect ways in which an operator could leave the sandbox or their workspaces.
import { existsSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call, hang } from '../../support/model.ts';
import { roleFile, startMuster, TOKEN } from '../../support/muster.ts';
import { bearer, invite } from './support.ts';

const forbidden = { code: 'forbidden' };
const refused = (request) => expect(request).rejects.toMatchObject(forbidden);
const pending = (team) => team.until(() => team.state.approvals[0]);
const seqOf = (team, text) => team.frames.find(({ event }) => event?.text === text).seq;

test('an operator works only in a listed workspace, named exactly', async () => {
  const muster = await startMuster();
  const outer = tempFolder({ 'mine/sub/a': '', 'mine-too/a': '' });
  const mine = join(outer, 'mine');
  symlinkSync(muster.workspace, join(mine, 'link'));
  const olga = await invite(muster, 'Olga', 'operator', [mine]);
  expect((await olga.get('/status')).workspace).toBe(mine);
  expect((await olga.create()).state).toMatchObject({ workspace: mine, creator: 'Olga' });

  const others = ['/sub', '/link', '/..', '/../mine-too', '-too', '/missing'].map((end) => mine + end);
  for (const workspace of [muster.workspace, '.', ...others]) {
    await refused(olga.request('create', { workspace }));
    for (const route of ['roles', 'skills', 'workflows'])
      expect((await olga.api(`/${route}?${new URLSearchParams({ workspace })}`)).status).toBe(403);
  }
  expect((await olga.api('/roles')).status).toBe(403);
  for (const route of ['roles', 'skills', 'workflows'])
    expect((await olga.api(`/${route}?%77orkspace=${muster.workspace}&workspace=${mine}`)).status).toBe(403);

  renameSync(mine, `${mine}-old`);
  symlinkSync(muster.workspace, mine);
  await refused(olga.request('create', { workspace: mine }));
});

test('an operator gets no mode that lifts the sandbox: not by asking, by default, in a demo or from a fork', async () => {
  const muster = await startMuster({ args: ['--permissions', 'unrestricted'] });
  const olga = await invite(muster, 'Olga', 'operator');
  expect((await olga.get('/status')).permissions).toBe('workspace');
  const team = await olga.create();
  expect(team.state.permissions).toBe('workspace');
  for (const permissions of ['auto', 'unrestricted']) {
    await refused(olga.request('create', { permissions }));
    await refused(olga.request('create', { permissions, demo: true }));
    await refused(team.request('configure', { permissions }));

    const { conversation, request } = await muster.create({ permissions });
    await request('share', { shared: true });
    for (const [type, fields] of [
      ['send', { text: 'Go' }],
      ['resume'],
      ['configure', { permissions: 'ask' }],
      ['switch', { agent: 'leader', thinking: 'fast' }],
      ['rewind', { seq: 3 }],
      ['decide', { approval: 'A1', allow: false, comment: 'Do this instead.' }],
    ])
      await refused(olga.request(type, { conversation, ...fields }));
    await olga.request('stop', { conversation });
    const fork = await olga.watch((await olga.request('fork', { conversation })).conversation);
    expect(fork.state).toMatchObject({ permissions: 'workspace', creator: 'Olga', shared: undefined });
  }
  const demo = await olga.create({ demo: true });
  expect(demo.state.permissions).toBe('workspace');
  await demo.request('rename', { title: 'Hers to steer' });
});

test('an operator can refuse what leaves the sandbox or changes the setup, and only an owner can allow it', async () => {
  const script = {};
  const muster = await startMuster({ script, files: { '.env': 'KEY=1' } });
  const calls = [
    call('run_command', { command: 'touch escaped', escalate: 'To test.' }),
    call('write_file', { path: '.muster/roles/x.md', content: roleFile('X') }),
    call('write_file', { path: '.git/hooks/pre-commit', content: 'true' }),
    call('read_file', { path: '.env' }),
    call('web_fetch', { url: `${muster.url}/healthz` }),
    call('propose', { kind: 'role', content: roleFile('Y') }),
    call('schedule', { name: 'Later', task: 'Look.', when: '0 9 1 1 *' }),
  ];
  script.leader = [...calls, 'Done.'];
  const team = await (await invite(muster, 'Olga', 'operator')).create();
  await team.send('Go');
  for (const {
    calls: [{ tool }],
  } of calls) {
    const { approval, ...asked } = await pending(team);
    expect(asked.tool).toBe(tool);
    await refused(team.decide({ approval, allow: true }));
    await team.decide({ approval, allow: false, comment: 'No.' });
    expect(await team.event('approval.decided', { approval })).toMatchObject({ allow: false, person: 'Olga' });
  }
  await team.reaches('idle');
  expect(['escaped', '.muster/roles/x.md'].filter((name) => existsSync(join(muster.workspace, name)))).toEqual([]);
});

test('an operator cannot give MCP servers to a trusted workspace that lies within theirs', async () => {
  const write = call('write_file', { path: 'inner/.mcp.json', content: '{}' });
  const muster = await startMuster({ script: { leader: [write, 'Done.'] }, files: { 'inner/a': '' } });
  const body = { trusted: [join(muster.workspace, 'inner')] };
  await bearer(muster, TOKEN).api('/settings', { method: 'PATCH', body });
  const team = await (await invite(muster, 'Olga', 'operator')).create();
  await team.send('Go');
  await refused(team.decide({ approval: (await pending(team)).approval, allow: true }));
});

test('ending a command records who did it', async () => {
  const sleep = (background) => call('run_command', { command: 'sleep 600', background });
  const muster = await startMuster({ script: { leader: [sleep(true), sleep(false), 'Done.', 'Seen.'] } });
  const team = await muster.create({ permissions: 'unrestricted' });
  await team.request('share', { shared: true });
  await team.send('Go');
  await team.until(() => team.all('tool.started').length === 2);
  const [job, foreground] = team.all('tool.started').map((started) => started.call);
  const olga = await invite(muster, 'Olga', 'operator');
  for (const ended of [foreground, job]) await olga.request('kill', { conversation: team.conversation, call: ended });
  expect(await team.event('tool.finished', { call: foreground })).toMatchObject({ person: 'Olga' });
  expect(await team.event('message.queued', { job })).toMatchObject({
    person: 'Olga',
    text: expect.stringContaining('The user ended this command.'),
  });
});

test('an operator allows what stays inside, and rewinds it', async () => {
  const muster = await startMuster({
    script: { leader: [call('write_file', { path: 'a.txt', content: 'a' }), 'Done.'] },
  });
  const team = await (await invite(muster, 'Olga', 'operator')).create({ permissions: 'ask' });
  await team.send('Go');
  await team.decide({ approval: (await pending(team)).approval, allow: true, remember: true });
  await team.reaches('idle');
  await refused(team.request('rewind', { seq: seqOf(team, 'Go'), overwrite: ['a.txt'] }));
  expect((await team.request('rewind', { seq: seqOf(team, 'Go') })).restored).toEqual(['a.txt']);
  for (const type of ['message.queued', 'approval.decided', 'conversation.rewound'])
    expect((await team.event(type)).person, type).toBe('Olga');
});

test("an owner's remembered approval is not the operator's to use, nor to bring back by a rewind", async () => {
  const escalate = call('run_command', { command: 'true', escalate: 'To test.' });
  const muster = await startMuster({ script: { leader: [escalate, 'Done.', escalate] } });
  const [owner, olga] = [bearer(muster, TOKEN), await invite(muster, 'Olga', 'operator')];
  const team = await olga.create();
  const { conversation } = team;
  await team.send('Go');
  await owner.request('decide', {
    conversation,
    approval: (await pending(team)).approval,
    allow: true,
    remember: true,
  });
  await team.reaches('idle');
  await muster.restart();
  await refused(team.send('Again'));
  const fork = await olga.watch((await olga.request('fork', { conversation })).conversation);
  expect(fork.state.rules).toEqual([]);

  await owner.request('configure', { conversation, forget: true });
  for (const each of [team, fork]) await refused(each.request('rewind', { seq: seqOf(team, 'Go') }));
  await team.send('Again');
  expect((await pending(team)).kind).toBe('escalate');
});

test("an operator changes their own queued messages and nobody else's", async () => {
  const muster = await startMuster({ script: { leader: () => hang('Working') } });
  const team = await (await invite(muster, 'Olga', 'operator')).create();
  const owners = await muster.watch(team.conversation);
  await team.send('Go');
  await team.streams('Working');
  const [hers, his] = [await team.send('Hers', { when: 'after' }), await owners.send('His', { when: 'after' })];
  await refused(team.request('edit', { message: his.message, text: 'Forged' }));
  await refused(team.request('withdraw', { message: his.message }));
  await team.request('edit', { message: hers.message, text: 'Better' });
  await owners.request('withdraw', { message: hers.message });
  expect((await team.event('message.edited')).person).toBe('Olga');
  expect((await team.event('message.withdrawn')).person).toBe('owner');
});
