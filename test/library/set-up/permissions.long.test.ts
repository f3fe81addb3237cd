import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { failure, setUp } from '../../support/tools.ts';

const rules = (permissions, file = 'settings.json') => ({ [`.claude/${file}`]: JSON.stringify({ permissions }) });
const change = (muster, patch) => muster.api('/settings', { method: 'PATCH', body: JSON.stringify(patch) });
const write = (path) => ['write_file', { path, content: 'New.' }];

test('a denial binds the file tools, searches and commands, even unrestricted and with no trust', async () => {
  const { call, onDisk, hire } = await setUp({
    '.claude/settings.json': `\uFEFF{\r\n// Ours\r\n"permissions": {"deny": ["Edit(/db/**)", "Read(secrets/**)", "Bash(git push:*)", "WebSearch", 7, "Bash(",],\r\n"allow": ["Edit(db/schema.sql)"]}}`,
    'db/schema.sql': 'Old.',
    'app/secrets/plan.txt': 'Merger.',
    'app/notes.txt': 'No merger.',
  });
  const edit = { path: 'db/schema.sql', old_text: 'Old', new_text: 'New' };
  expect(await failure(call('edit_file', edit))).toContain('deny Edit(/db/**)');
  expect(await failure((await hire()).call('edit_file', edit))).toContain('deny Edit(/db/**)');
  expect(await failure(call('read_file', { path: 'app/secrets/plan.txt' }))).toContain('deny Read(secrets/**)');
  expect(await failure(call(...write('secrets/new.txt')))).toContain('deny Read(secrets/**)');
  expect(await call('search_files', { pattern: 'erger' })).toBe('app/notes.txt:1:No merger.');
  expect(await call('list_files', { pattern: '*.txt' })).toBe('app/notes.txt');
  expect(await failure(call('web_search', { query: 'merger' }))).toContain('deny WebSearch');
  for (const command of ['true && git push origin', 'cd app && cat secrets/plan.txt', 'echo x > db/schema.sql'])
    expect(await failure(call('run_command', { command }))).toContain('settings deny');
  expect(await call('run_command', { command: 'grep -c secrets db/schema.sql app/notes.txt; true' })).toContain(':0');
  expect(onDisk('db/schema.sql')).toBe('Old.');
});

test.each(['unrestricted', 'auto'])('a rule that asks goes to the user in %s, each time', async (permissions) => {
  const { judge } = await setUp(rules({ ask: ['Edit(*.lock)'] }, 'settings.local.json'), { create: { permissions } });
  const { approval, allow } = await judge(...write('a/yarn.lock'));
  expect(approval).toMatchObject({ reason: 'Your settings ask before Edit(*.lock).', remember: [] });
  expect(approval.review).toBeUndefined();
  await allow();
  expect((await judge(...write('a/other.txt'))).approval).toBeUndefined();
});

test("a workspace's allow waits for trust, the user's does not, and neither lifts the sandbox", async () => {
  const { muster, workspace, judge } = await setUp(rules({ allow: ['Edit(docs/**)', 'Bash'] }), {
    create: { permissions: 'ask' },
    env: { HOME: tempFolder(rules({ allow: ['Edit(*.txt)'] })) },
  });
  async function asks(...args) {
    const { approval, refuse } = await judge(...args);
    await refuse();
    return Boolean(approval);
  }
  expect([await asks(...write('a.txt')), await asks(...write('docs/a.md'))]).toEqual([false, true]);
  await change(muster, { trusted: [workspace] });
  expect([await asks(...write('docs/a.md')), await asks(...write('src/docs/a.md'))]).toEqual([false, true]);
  expect(await asks('run_command', { command: 'true', escalate: 'To see' })).toBe(true);
});

test('a missing comma lifts no denial', async () => {
  const { call } = await setUp({
    '.claude/settings.json': '{"model": "opus" "permissions": {"deny": ["Edit(a.txt)" "Edit(b.txt)"]}',
  });
  expect(await failure(call(...write('b.txt')))).toContain('deny Edit(b.txt)');
});

test('a rule that is added later binds, and a broken file harms no other', async () => {
  const { workspace, call } = await setUp({ '.claude/settings.local.json': '{"permissions": ' });
  await call(...write('a.txt'));
  writeFiles(workspace, rules({ deny: [`Edit(/${workspace}/*.txt)`] }));
  await call('read_file', { path: 'a.txt' });
  await expect.poll(() => call(...write('a.txt')).catch(String), { timeout: 5000 }).toContain('settings deny');
});

test('a kept approval holds in later conversations of its workspace, until it is removed', async () => {
  const create = { permissions: 'ask' };
  const { muster, workspace, team, judge, open } = await setUp({}, { create });
  const { approval } = await judge(...write('docs/a.md'));
  await team.decide({ approval: approval.approval, allow: true, keep: ['docs/**'] });
  await muster.restart('SIGTERM');
  const asks = async (path, fields) =>
    Boolean((await (await open({ ...create, ...fields })).judge(...write(path))).approval);
  expect([await asks('docs/b.md'), await asks('b.md'), await asks('docs/b.md', { workspace: tempFolder() })]).toEqual([
    false,
    true,
    true,
  ]);
  await change(muster, { approvals: { [workspace]: null } });
  expect(await asks('docs/c.md')).toBe(true);
});

test('an operator can keep no approval, and a kept way out of the sandbox is not theirs', async () => {
  const escalate = ['run_command', { command: 'true', escalate: 'To see' }];
  const { muster, workspace, team, judge, open } = await setUp({}, { create: { permissions: 'workspace' } });
  const body = JSON.stringify({ name: 'operator', access: 'operator', workspaces: [workspace] });
  const { token } = await (await muster.api('/tokens', { method: 'POST', body })).json();
  await team.request('share', { shared: true });
  const decision = { approval: (await judge(...escalate)).approval.approval, allow: true, keep: ['true'] };
  await expect(
    muster.connect({ token }).request('decide', { conversation: team.conversation, ...decision }),
  ).rejects.toThrow('Only an owner can keep');
  await team.decide(decision);
  await team.event('tool.finished', { outcome: 'ok' });
  expect((await judge(...escalate)).approval).toBeDefined();
  expect((await (await open({ permissions: 'workspace' })).judge(...escalate)).approval).toBeUndefined();
});

test("a role's mode narrows the conversation's, for its delegates too, and never widens it", async () => {
  const roles = {
    'planner.md': roleFile('Planner', 'permissionMode: plan\ndelegates: worker'),
    'bold.md': roleFile('Bold', 'permissionMode: bypassPermissions'),
    'quiet.md': roleFile('Quiet', 'permissionMode: dontAsk'),
  };
  const { open } = await setUp({}, { roles });
  const planner = await open({ role: 'planner' });
  expect(await failure(planner.call(...write('a.txt')))).toContain('read-only');
  expect(await failure((await planner.hire()).call(...write('a.txt')))).toContain('read-only');
  expect((await (await open({ role: 'bold', permissions: 'ask' })).judge(...write('a.txt'))).approval).toBeDefined();
  const quiet = await open({ role: 'quiet', permissions: 'ask' });
  expect(await failure(quiet.call(...write('a.txt')))).toContain('never asks');
});

test('a role with isolation works in a checkout, which is merged', async (context) => {
  needs(context, 'git');
  const seen = [];
  const { muster, team } = await startTeam({
    roles: { 'worker.md': roleFile('Worker', 'isolation: worktree') },
    script: {
      leader: [call('assign', { to: 'worker', task: 'Write', wait: true }), 'Done.'],
      Worker_1: [call(...write('a.txt')), () => `Written ${seen.push(existsSync(join(muster.workspace, 'a.txt')))}.`],
    },
  });
  await team.event('round.finished', { text: 'Done.' });
  expect(seen).toEqual([false]);
  expect(readFileSync(join(muster.workspace, 'a.txt'), 'utf8')).toBe('New.');
});

test('rules bind the roles that work goes to, and the skills that an agent takes up', async () => {
  const calls = [
    call('assign', { to: 'worker', task: 'Work' }),
    call('activate_skill', { name: 'deploy' }),
    call('activate_skill', { name: 'deploy', file: 'steps.md' }),
    call('assign', { to: 'scout', task: 'Look', skills: ['deploy'] }),
    call('assign', { to: 'scout', task: 'Look', wait: true }),
  ];
  const { team, model } = await startTeam({
    create: { permissions: 'unrestricted' },
    files: {
      ...rules({ deny: ['Task(Worker)', 'Skill(deploy *)'], ask: ['Agent(scout)'] }),
      '.claude/agents/scout.md': '---\nname: scout\ndescription: Looks\n---\nLook.',
      '.claude/skills/deploy/SKILL.md': '---\nname: deploy\ndescription: Ships\n---\nPush the button.',
      '.claude/skills/deploy/steps.md': 'Push the button.',
    },
    script: { leader: [...calls, 'Done.'], scout_1: ['Looked.'] },
  });
  for (const round of [4, 5]) {
    const { approval, kind, target } = await team.event('approval.requested', { call: `C${round}-1` });
    expect([kind, target, team.all('agent.spawned').length]).toEqual(['role', 'scout', 1]);
    await team.request('decide', { approval, allow: true });
  }
  await team.event('round.finished', { text: 'Done.' });
  const outcomes = team.all('tool.finished').map(({ outcome }) => outcome);
  expect(outcomes).toEqual(['denied', 'denied', 'denied', 'error', 'ok']);
  expect(model.requests.map(({ text }) => text).join()).not.toContain('Push the button');
  expect(model.requests[0].text).toContain('- scout: Looks');
  expect(model.requests[0].text).not.toMatch(/- worker:|deploy: Ships/);
});
