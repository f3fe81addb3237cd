import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { assign, call, thenNotes, times } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';
import { mailOf, outcomesOf, startWith, systemOf } from '../../support/roles.ts';

test('a role extends another, with its own language and tone, and variables filled in', async () => {
  const base =
    '---\nid: base\nhidden: true\ntools: Read\ntone: dry\ntemperature: 0.3\n---\nOn {{date}}, {{user}} works in {{workspace}}. {{other}}';
  const { muster, team, model } = await startWith(
    'extends: base\nlanguage: 日本語',
    { leader: thenNotes(assign('Look')), Worker_1: ['Seen.'] },
    { roles: { 'base.md': base } },
  );
  await team.reaches('idle');
  const [request] = model.requestsOf('Worker_1');
  expect(systemOf(request)).toMatch(/^On \w{3} \w{3} \d\d \d{4}, /);
  expect(systemOf(request)).toContain(
    `${userInfo().username} works in ${muster.workspace}. {{other}}\n\nYou work.\n\nWrite to people in this language: 日本語\nYour tone: dry`,
  );
  expect(request.tools).toContain('read_file');
  expect(request.tools).not.toContain('write_file');
  expect(request.body.temperature).toBe(0.3);
  expect(model.requests[0].text).toContain('- worker: Works. (cannot edit or run commands)');
  expect(model.requests[0].text).not.toContain('- base:');
});

const OUTPUT = 'output: {type: object, required: [count], properties: {count: {type: integer, minimum: 1}}}';

test('a member’s result is sent back until it meets the schema', async () => {
  const { team, model } = await startWith(OUTPUT, {
    leader: thenNotes(assign('Count')),
    Worker_1: ['Three.', '{"count": 0}', '```json\n{"count": 3}\n```'],
  });
  await team.reaches('idle');
  const [first, second, third] = model.requestsOf('Worker_1');
  expect(first.last).toContain('"minimum":1');
  expect(second.last).toContain('must be JSON');
  expect(third.last).toMatch(/#\/count.*less than 1/);
  expect(mailOf(team, 'result')).toEqual(['{"count": 3}']);
});

test('a result that never meets the schema fails its task', async () => {
  const { team } = await startWith(OUTPUT, { leader: thenNotes(assign('Count')), Worker_1: () => '{}' });
  await team.reaches('idle');
  expect(mailOf(team, 'result')).toEqual([]);
  expect(mailOf(team, 'failure')).toEqual([expect.stringContaining('sent back 3 times')]);
});

test('alone, a role’s last words are the bare JSON', async () => {
  const leader = ['{"count": "3"}', '```json\n{"count": 3}\n```', '{"count": 3}'];
  const { team } = await startWith(OUTPUT, { leader }, { solo: true });
  await team.reaches('idle');
  expect(team.all('round.finished').map(({ text }) => text)).toEqual(leader);
  expect(team.all('result.accepted')).toHaveLength(1);
});

test('a handoff keeps the history and changes the prompt, tools and gates, for good', async () => {
  const billing =
    '---\nid: billing\nname: Billing ConversationService\ndescription: Bills.\ntools: Write\n---\nYou bill {{user}}.';
  const { muster, team, model } = await startWith(
    `tools: Read\n${OUTPUT}\nhandoffs:\n  - {label: Pay, agent: Billing ConversationService}`,
    {
      leader: [
        call('handoff', { to: 'generalist' }),
        call('handoff', { to: 'billing', note: 'Refund' }),
        'Paid.',
        'Again.',
      ],
    },
    { solo: true, roles: { 'billing.md': billing } },
  );
  await team.reaches('idle');
  expect(outcomesOf(team, 'handoff')).toEqual(['error', 'ok']);
  expect(model.requests[2].text).toMatch(/\bGo\b.*no longer be JSON.*Refund/s);
  await muster.restart();
  await (await muster.watch(team.conversation)).send('More');
  await team.until(() => model.requests[3]);
  for (const request of model.requests.slice(2)) {
    expect(systemOf(request)).toContain(`You bill ${userInfo().username}.`);
    expect(request.tools.filter((tool) => /^(read_file|write_file|handoff)$/.test(tool))).toEqual(['write_file']);
  }
});

test('a member that hands off leaves its task to the new role', async () => {
  const { team, model } = await startWith('handoffs: generalist', {
    leader: thenNotes(assign('Sort')),
    Worker_1: [call('handoff', { to: 'generalist' }), 'Sorted.'],
  });
  await team.reaches('idle');
  expect(systemOf(model.requestsOf('Worker_1')[1])).not.toContain('You work.\n');
  expect(mailOf(team, 'result')).toEqual(['Sorted.']);
});

test('delegates form a tree, and each result goes one level up', async () => {
  const { team, model } = await startWith(
    'delegates: [scout]',
    {
      leader: thenNotes(assign('Survey')),
      Worker_1: [assign('No', { to: 'generalist' }), assign('Look', { to: 'scout', wait: true }), 'In short: a well.'],
      Scout_1: ['A deep well, with a bucket.'],
    },
    { roles: { 'scout.md': roleFile('Scout') } },
  );
  await team.reaches('idle');
  expect(model.requestsOf('Worker_1')[0].text).toMatch(/assign to:\n- scout: Works\.\n(?!- )/);
  expect(model.requestsOf('Scout_1')[0].tools).not.toContain('assign');
  expect(team.all('tool.finished', { agent: 'Worker_1' }).map(({ outcome }) => outcome)).toEqual(['error', 'ok']);
  expect(team.all('message.queued', { kind: 'result' })).toMatchObject([
    { from: 'Scout_1', to: 'Worker_1' },
    { from: 'Worker_1', to: 'leader', text: 'In short: a well.' },
  ]);
});

test('a large library is searched, and a file dropped into it counts at the next message', async () => {
  const file = (id, description) => [`${id}.md`, `---\nname: ${id}\ndescription: ${description}\n---\nWork.`];
  const roles = Object.fromEntries([
    ...times(150, (index) => file(`a${index}`, 'Writes reports.')),
    file('vintner', 'Writes reports on wine.'),
  ]);
  const find = (query) => call('find_roles', { query });
  const { muster, team, model } = await startTeam({
    roles,
    script: {
      leader: [find('Wine reports'), 'Found.', find('翻译合同'), assign('Go', { to: 'late' }), 'Sent.', 'Done.'],
      late_1: ['Yes.'],
    },
  });
  await team.reaches('idle');
  expect(model.requests[0].text).toContain('- generalist: ');
  expect(model.requests[0].text).not.toContain('vintner');
  expect(model.requests[1].last).toMatch(/^- vintner: Writes reports on wine\.\n- a/);
  writeFiles(muster.roleFolder, Object.fromEntries([file('late', '负责合同的翻译')]));
  await team.send('Again');
  await team.event('round.finished', { text: 'Done.' });
  expect(model.requests[3].last).toContain('- late: 负责合同的翻译');
});
