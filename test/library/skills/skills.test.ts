import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'gpt-tokenizer';
import { expect, test } from 'vitest';
import { createSkills } from '../../../server/library/skills/skills.ts';
import { Settings } from '../../../shared/api/settings.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { times } from '../../support/model.ts';
import { API_KEY, roleFile } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { skillFile, startSkills } from './support.ts';

const BUILT_IN = join(import.meta.dirname, '../../../skills');
const shelfOf = (trusted = []) =>
  createSkills({
    foldersOf: () => ({ builtIn: BUILT_IN, user: tempFolder(), trusted }),
    settings: () => Settings.parse({}),
    secrets: () => [],
    use: () => ({ deniedAmong: () => [] }),
  });
const scope = () => ({ agent: 'leader', project: tempFolder(), setup: {}, skills: [], activated: [] });

test('every folder is read, stronger ones shadow, and changes count at once', async () => {
  const trusted = tempFolder({ '.deep/a/SKILL.md': skillFile('a') });
  const { muster, list } = await startSkills({
    args: ['--skills', trusted],
    settings: { skills: { disabled: ['D'] } },
    files: {
      '.muster/skills/a/SKILL.md': skillFile('A'),
      '.muster/skills/b/SKILL.md': skillFile('b'),
      '.claude/skills/b/SKILL.md': skillFile('b'),
      '.agents/skills/c/SKILL.md': '\ufeff---\r\nDescription: Use when: asked\r\n---\r\nSteps',
      '.astrion/skills/d/SKILL.md': skillFile('d'),
      '.claude/skills/bad/SKILL.md': 'No header',
    },
  });
  writeFiles(muster.data, { 'skills/delegating/SKILL.md': skillFile('delegating') });
  writeFiles(muster.environment.HOME, { '.claude/skills/e/SKILL.md': skillFile('e') });
  const { skills, shadowed, refused } = await list();
  expect(skills.filter(({ source }) => source !== 'builtIn')).toMatchObject([
    { name: 'a', source: 'trusted', enabled: true },
    { name: 'b', source: 'workspace', file: join(muster.workspace, '.muster/skills/b/SKILL.md') },
    { name: 'c', description: 'Use when: asked' },
    { name: 'd', enabled: false },
    { name: 'delegating', source: 'user' },
    { name: 'e', source: 'user' },
  ]);
  expect(shadowed.map(({ name }) => name)).toEqual(['A', 'b', 'delegating']);
  expect(refused).toEqual([{ file: expect.stringContaining('bad'), reason: expect.stringContaining('front matter') }]);

  rmSync(join(trusted, '.deep'), { recursive: true });
  writeFiles(muster.workspace, { '.claude/skills/bad/SKILL.md': skillFile('bad') });
  const later = await list();
  expect([later.skills[0].name, later.refused]).toEqual(['A', []]);
});

test.each([
  ['---\ndescription: x\n---\n', 'needs a name'],
  ['---\nname: ../..\n---\n', 'needs a name'],
  ['---\nname: [a]\n---\n', 'name must be text'],
  ['---\nname: a\nName: b\n---\n', 'twice'],
  ['---\nname: a\n\u001b[1mdescription: b\n---\n', 'control character'],
])('a draft %j is refused', (text, cause) => expect(() => shelfOf().check(text)).toThrow(cause));

test('descriptions come first, the body on activation, and files only from its folder', async () => {
  const { muster, say, use } = await startSkills({
    settings: { skills: { disabled: ['slide-decks'] } },
    roles: { 'solo.md': roleFile('Solo', 'tools: [read_file]\ndisallowedTools: Read(private.md)') },
    create: { role: 'solo' },
    files: {
      '.claude/skills/tea/SKILL.md': skillFile('tea', 'Boil water.', 'description: Brews.\nallowed-tools: Bash'),
      '.claude/skills/tea/more/kinds.md': 'Green and black',
      '.claude/skills/tea/private.md': 'Hidden',
      '.claude/skills/tea/.env': 'KEY=1',
      '.claude/skills/quiet/SKILL.md': skillFile('quiet', 'Hush.', 'disable-model-invocation: true'),
      'other.txt': 'Elsewhere',
    },
  });
  symlinkSync(join(muster.workspace, 'other.txt'), join(muster.workspace, '.claude/skills/tea/link'));
  const { text } = await say('Hello');
  expect(text).toContain('tea: Brews.');
  expect(text).not.toMatch(/Boil water|slide-decks|quiet:/);

  const read = (file) => use('activate_skill', { name: 'TEA', file });
  expect((await read('more/kinds.md')).output).toMatch(/Boil water.*Green and black/s);
  expect((await read('more')).output).toBe('kinds.md');
  expect((await read()).output).toContain('Boil water.');
  for (const file of ['../../../other.txt', 'link']) expect((await read(file)).output).toContain('outside');
  expect((await read('.env')).output).toContain('credentials');
  expect((await read('gone.md')).output).toContain('has no file');
  expect((await read('private.md')).outcome).toBe('denied');
  expect((await use('activate_skill', { name: 'slide-decks' })).output).toContain('no enabled skill');
  expect((await say('Again')).tools).not.toContain('run_command');
});

test('//name, a role and a task each give a skill whole, without secrets', async () => {
  const { muster, say, use } = await startSkills({
    roles: { 'cook.md': roleFile('Cook', 'skills: [soup, gone]') },
    files: {
      '.muster/skills/tea/SKILL.md': skillFile('Green Tea', `Boil water. ${API_KEY}`),
      '.muster/skills/soup/SKILL.md': skillFile('soup'),
      '.muster/skills/pie/SKILL.md': skillFile('pie'),
    },
  });
  expect((await say('Use //green-tea')).text).toContain('Boil water. [redacted secret]');
  await use('assign', { to: 'cook', task: 'Cook', skills: ['pie'], wait: true });
  const [{ text }] = muster.model.requestsOf('Cook_1');
  expect(text).toMatch(/Steps of soup.*gone is missing.*Steps of pie/s);
  expect(text).not.toMatch(/Boil water|building-agents/);
});

test('a guarded tool is refused until its skill is active', async () => {
  const { muster, use } = await startSkills({
    settings: { skills: { guards: { 'write_*': 'style', Glob: 'gone' } } },
    files: { '.muster/skills/style/SKILL.md': skillFile('style') },
  });
  const write = () => use('write_file', { path: 'a.txt', content: 'A' });
  expect((await write()).output).toContain('needs the skill style');
  expect(readdirSync(muster.workspace)).not.toContain('a.txt');
  await use('activate_skill', { name: 'style' });
  expect((await write()).outcome).toBe('ok');
  expect((await use('list_files', { pattern: '*' })).output).toContain('missing or disabled');
});

test('a large library is searched, and suggestions follow the message', async () => {
  const many = Object.fromEntries(times(30, (n) => [`.muster/skills/s${n}/SKILL.md`, skillFile(`s${n}`)]));
  const files = { ...many, '.muster/skills/z/SKILL.md': skillFile('z', 'Z', 'description: 整理会议记录并发送') };
  const { say, use } = await startSkills({ files, settings: { skills: { suggest: true } } });
  const first = await say('Hello there');
  expect(first.text).not.toMatch(/会议|may fit/);
  expect((await say('Make slides for the board')).last).toMatch(/may fit this work:\nslide-decks/);
  expect((await use('find_skills', { query: '会议' })).output).toBe('z: 整理会议记录并发送');
});

test('the built-in skills are sound and brief, 2,000 more add little, and reviewers get none', () => {
  const cost = ({ news, tools }) => encode(news.skills + tools.slice(1).map((tool) => tool.description)).length;
  const own = shelfOf();
  const names = readdirSync(BUILT_IN).filter((name) => !name.includes('.'));
  for (const name of names)
    expect(own.check(readFileSync(join(BUILT_IN, name, 'SKILL.md'), 'utf8'))).toEqual({ name, notices: [] });
  const lines = own.equip(scope()).news.skills.split('\n');
  expect(encode(lines.filter((line) => names.includes(line.split(':')[0])).join('\n')).length).toBeLessThan(150);

  const header = `description: ${'Checks invoices against orders, and reports what differs. '.repeat(15)}`;
  const many = times(2000, (n) => [`s${n}/SKILL.md`, skillFile(`invoice-check-${n}`, 'Steps', header)]);
  const large = shelfOf([tempFolder(Object.fromEntries(many))]);
  expect(cost(large.equip(scope()))).toBeLessThan(500);
  expect(large.equip({ ...scope(), setup: { reviews: true } })).toEqual({});
});

test('commands can read the folder of an active skill and of their role, and change neither', async (context) => {
  needs(context, 'bwrap');
  const HOME = tempFolder({
    '.claude/skills/tea/SKILL.md': skillFile('tea', 'Run {baseDir}/brew.sh'),
    '.claude/skills/tea/brew.sh': 'echo brewed',
    '.claude/skills/tea/.env': 'KEY=hush',
    '.claude/skills/pie/SKILL.md': skillFile('pie'),
    '.flocks/plugins/agents/cook/agent.yaml': 'name: cook\ntools: [bash]',
    '.flocks/plugins/agents/cook/prompt.md': 'You cook.',
    '.flocks/plugins/agents/cook/menu.txt': 'Soup of the day',
  });
  const { use, run } = await startSkills({ env: { HOME }, create: { role: 'cook' } });
  const tea = join(HOME, '.claude/skills/tea');
  expect(await run(`sh ${tea}/brew.sh; cat ${HOME}/.flocks/plugins/agents/cook/menu.txt`)).toMatch(
    /No such file.*Soup/s,
  );
  expect((await use('activate_skill', { name: 'tea' })).output).toContain(`Run ${tea}/brew.sh`);
  const output = await run(`sh ${tea}/brew.sh; touch ${tea}/new; cat ${tea}/.env ${tea}/../pie/SKILL.md`);
  expect(output).toMatch(/brewed.*Read-only/s);
  expect(output).not.toMatch(/hush|Steps of pie/);
});
