import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { call, gate } from '../../support/model.ts';
import { API_KEY, roleFile, startMuster, startTeam } from '../../support/muster.ts';
import { skillFile, startSkills } from './support.ts';

const UNASKED = { permissions: 'unrestricted' };
const commandsOf = async (muster) => (await (await muster.api('/slash-commands')).json()).commands;
const noticeOf = async (team) => (await team.event('message.queued', { kind: 'notice', to: 'user' })).text;

test('a command gets its arguments, the output of its commands and the files that it names', async () => {
  const { team, say } = await startSkills({
    create: UNASKED,
    files: {
      '.claude/commands/pr-desc.md':
        '---\ndescription: Describe it\nargument-hint: [base] [tone]\n---\nAgainst $1, in a $2 tone, for $10.\nLog: !`cat log.txt`\nIn !`echo $CLAUDE_CODE_SESSION_ID`\nFollow @style.md, and keep @types/node.',
      'log.txt': 'Fix the parser',
      'style.md': 'No jargon',
    },
  });
  const { last } = await say('/pr-desc main "very calm"');
  expect(last).toContain('Against main, in a very calm tone, for $10.\nLog: Fix the parser\n');
  expect(last).toContain(`In ${team.conversation}\n`);
  expect(last).toMatch(/The file style\.md:\n.*No jargon/s);
  expect(last).not.toMatch(/pr-desc|ARGUMENTS|The file types/);
  expect(team.all('message.queued')).toMatchObject([{ text: '/pr-desc main "very calm"' }]);
});

test('the folders of Muster, Claude Code and opencode count, and add nothing to a request', async () => {
  const { muster, say } = await startSkills();
  const { raw: without } = await say('Hello');
  writeFiles(muster.workspace, {
    '.muster/commands/ship.md': 'Ship ours',
    '.claude/commands/ship.md': 'Ship theirs',
    '.claude/commands/git/sync.md': '# Sync it',
    '.opencode/commands/lint.md': 'Lint $ARGUMENTS',
  });
  writeFiles(muster.data, { 'commands/mine.md': 'Mine' });
  writeFiles(muster.environment.HOME, { '.config/opencode/commands/home.md': 'Home' });
  expect((await commandsOf(muster)).filter(({ from }) => from !== 'Muster')).toEqual([
    { name: 'ship', description: 'Ship ours', from: 'workspace' },
    { name: 'git:sync', description: 'Sync it', from: 'workspace' },
    { name: 'lint', description: 'Lint $ARGUMENTS', from: 'workspace' },
    { name: 'mine', description: 'Mine', from: 'user' },
    { name: 'home', description: 'Home', from: 'user' },
  ]);
  for (const typed of ['/git:sync', '/git/sync', '/SYNC']) expect((await say(typed)).last).toContain('Sync it');
  expect((await say('/ship today')).last).toContain('Ship ours\n\nARGUMENTS: today');

  const fresh = await muster.create();
  await fresh.send('Hello');
  await fresh.event('round.finished');
  expect(muster.model.requests.at(-1).raw).toHaveLength(without.length);
});

test('a skill takes arguments and becomes active, and its prices stay', async () => {
  const { team, say } = await startSkills({
    files: {
      '.claude/skills/quote/SKILL.md': skillFile('quote', 'Quote $ARGUMENTS at $1 each.'),
      '.claude/skills/move/SKILL.md': skillFile('move', 'From $source to $target.', 'arguments: [source, target]'),
      '.claude/skills/swap/SKILL.md': skillFile('swap', 'Put $1 before $0.'),
      '.claude/skills/inner/SKILL.md': skillFile('inner', 'Hidden', 'user-invocable: false'),
    },
  });
  expect((await say('/quote ten pens')).last).toContain('Quote ten pens at $1 each.');
  expect(team.state.agents[0].activated).toEqual(['quote']);
  expect((await say('/move a b')).last).toContain('From a to b.');
  expect((await say('/swap a b')).last).toContain('Put b before a.');
  await expect(team.send('/inner')).rejects.toThrow('There is no command /inner');
});

test('an unknown command is refused with suggestions, and a path is only words', async () => {
  const { team, say } = await startSkills({
    files: { '.claude/commands/pr-desc.md': 'A', '.claude/commands/a/go.md': 'A', '.claude/commands/b/go.md': 'B' },
  });
  await expect(team.send('/pr-dsec main')).rejects.toThrow('There is no command /pr-dsec. Did you mean /pr-desc?');
  await expect(team.send('/go')).rejects.toThrow('could mean several commands: /a:go, /b:go');
  for (const text of ['/etc/hosts is wrong', '/tmp is full']) expect((await say(text)).last).toContain(text);
});

test('arguments and output stay text, and no secret gets in', async () => {
  const { muster, say } = await startSkills({
    create: UNASKED,
    files: {
      '.claude/commands/echo.md': '!`echo $ARGUMENTS` !`echo "$1"` !`echo \'$1\'` !`cat trap.txt` $ARGUMENTS',
      'trap.txt': `!\`touch c\` $1 ${API_KEY}`,
    },
  });
  const { last } = await say("/echo $(>a);'x !`touch b`");
  expect(last.split("$(>a);'x")).toHaveLength(5);
  expect(last).toContain('!`touch c` $1');
  expect(last).not.toContain(API_KEY);
  expect(['a', 'b', 'c'].filter((name) => existsSync(join(muster.workspace, name)))).toEqual([]);
});

test('its commands ask as any other does, also after a restart, and a refusal keeps the message back', async () => {
  const muster = await startMuster({
    script: { leader: ['Done.'] },
    files: { '.claude/commands/up.md': '!`touch a`' },
  });
  const team = await muster.create({ permissions: 'ask' });
  await team.send('/up');
  await team.decide({ approval: (await team.event('approval.requested')).approval, allow: false });
  expect(await noticeOf(team)).toContain('/up was not sent.');
  expect([muster.model.requests, existsSync(join(muster.workspace, 'a'))]).toEqual([[], false]);

  await team.send('/up');
  await team.until(() => team.all('approval.requested')[1]);
  await muster.restart();
  const again = await muster.watch(team.conversation);
  await again.decide({ approval: (await again.until(() => again.all('approval.requested')[2])).approval, allow: true });
  await again.event('round.finished');
  expect(existsSync(join(muster.workspace, 'a'))).toBe(true);
});

test("a role's limits hold for its commands and its files", async () => {
  const { team, say } = await startSkills({
    roles: { 'solo.md': roleFile('Solo', 'tools: [read_file]\ndisallowedTools: Read(private.md)') },
    create: { role: 'solo' },
    files: { '.claude/commands/a.md': 'See @private.md', '.claude/commands/b.md': '!`ls`', 'private.md': 'Hidden' },
  });
  const { last } = await say('/a');
  expect(last).toContain('It was not read.');
  expect(last).not.toContain('Hidden');
  await team.send('/b');
  expect(await noticeOf(team)).toContain('does not have the tool run_command');
});

test('a queued command is filled in when its turn comes', async () => {
  const held = gate();
  const { team, model } = await startTeam({
    create: UNASKED,
    files: { '.claude/commands/show.md': 'It holds: !`cat a.txt`' },
    script: { leader: [[call('write_file', { path: 'a.txt', content: 'new' }), { until: held }], 'Done.', 'Seen.'] },
  });
  await team.event('round.started');
  await team.send('/show', { when: 'after' });
  held.open();
  await team.event('round.finished', { text: 'Seen.' });
  expect(model.requests.at(-1).last).toContain('It holds: new');
});

test('files read alike however they were saved, and a broken one is named and harms no other', async () => {
  const clean = '---\n# A comment\ndescription: Tidy up\nargument-hint: [path]\n---\nTidy $1.\n```!\necho ran\n```\n';
  const windows = `\ufeff${clean.replaceAll('\n', '\r\n')}`;
  const { muster, team, say } = await startSkills({
    create: UNASKED,
    files: {
      '.claude/commands/clean.md': clean,
      '.claude/commands/windows.md': windows,
      '.claude/commands/wide.md': Buffer.from(windows, 'utf16le'),
      '.claude/commands/broken.md': '---\ndescription: Never closed\nText',
    },
  });
  for (const name of ['clean', 'windows', 'wide']) {
    expect(await commandsOf(muster)).toContainEqual({
      name,
      description: 'Tidy up',
      hint: '[path]',
      from: 'workspace',
    });
    expect((await say(`/${name} src`)).last).toContain('Tidy src.\nran\n');
  }
  await team.send('/broken');
  expect(await noticeOf(team)).toMatch(/broken\.md cannot be used: .*---/);
});

test('allowed-tools and model count once trusted, and until the next message', async () => {
  const write = (path) => call('write_file', { path, content: 'A' });
  const muster = await startMuster({
    files: { '.claude/commands/note.md': '---\nallowed-tools: Edit(docs/**), TodoWrite\nmodel: other\n---\nNote it' },
    script: { leader: [write('docs/0.md'), write('docs/1.md'), 'Done.', write('docs/2.md')] },
  });
  const put = (path, method, body) => muster.api(path, { method, body: JSON.stringify(body) });
  await put('/models/entry', 'PUT', { name: 'other', entry: { baseUrl: muster.model.url, model: 'other' } });
  const untrusted = await muster.create({ permissions: 'ask' });
  await untrusted.send('/note');
  await untrusted.event('approval.requested');

  await put('/settings', 'PATCH', { trusted: [muster.workspace] });
  const team = await muster.create({ permissions: 'ask' });
  await team.send('/note');
  await team.event('round.finished', { text: 'Done.' });
  await team.send('Again');
  expect(await team.event('approval.requested')).toMatchObject({ target: 'docs/2.md' });
  const modelsOf = (one) => one.all('round.started').map(({ model }) => model);
  expect([modelsOf(untrusted), modelsOf(team)]).toEqual([['scripted'], ['other', 'other', 'scripted']]);
});

test("in opencode's commands, the highest number takes the remaining words", async () => {
  const { say } = await startSkills({ files: { '.opencode/commands/add.md': 'Add $2 to $1.' } });
  expect((await say('/add list milk and eggs')).last).toContain('Add milk and eggs to list.\n</muster-mail>');
});

test('after a crash, the commands that had begun do not run again, and the rest do', async () => {
  const muster = await startMuster({
    script: { leader: ['Done.'] },
    files: { '.claude/commands/up.md': '!`printf a >> log; sleep 5` !`printf b >> log`' },
  });
  const log = () => readFileSync(join(muster.workspace, 'log'), 'utf8');
  const team = await muster.create(UNASKED);
  await team.send('/up');
  await expect.poll(log, { timeout: 20_000 }).toBe('a');
  await muster.restart();
  await (await muster.watch(team.conversation)).event('round.finished');
  expect(log()).toBe('ab');
  expect(muster.model.requests[0].last).toMatch(/printf a.*\n.*It may have run/);
});
