import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { API_KEY, prepare, roleFile, startMuster } from '../support/muster.ts';

const debug = (tool, params, ...more) => [
  'roles',
  'debug',
  'worker',
  '--tool',
  tool,
  '--params',
  JSON.stringify(params),
  ...more,
];

test('roles create writes a role that show then shows, and overwrites nothing', async () => {
  const { launch, workspace } = await prepare();
  const create = ['roles', 'create', 'Café: Critic', '--description', 'Tastes: "all" # of it'];
  const file = join(workspace, '.muster/roles/café-critic.md');
  expect(await launch(create).ended).toMatchObject({ code: 0, stdout: `${file}\n` });
  expect(JSON.parse((await launch(['roles', 'show', 'café-critic', '--json']).ended).stdout)).toMatchObject({
    name: 'Café: Critic',
    description: 'Tastes: "all" # of it',
    tools: ['read_file', 'list_files', 'search_files'],
    file,
  });
  expect(await launch(create).ended).toMatchObject({ code: 1, stderr: expect.stringContaining('already exists') });
  expect(await launch([...create, '--extends', 'nobody']).ended).toMatchObject({ code: 2 });
  expect(await launch(['roles', 'show', 'nobody']).ended).toMatchObject({ code: 2 });
});

test('roles debug runs a tool under the role’s grants and the mode, beside a running server', async () => {
  const { launch, workspace } = await startMuster({
    script: {},
    files: { 'a.txt': `Hello ${API_KEY}` },
    roles: { 'worker.md': roleFile('Worker', 'tools: Read, Write(out/**), Bash') },
  });
  const write = (path, ...more) => debug('write_file', { path, content: 'New' }, ...more);
  const ended = await Promise.all(
    [
      debug('read_file', { path: 'a.txt' }),
      write('out/b.txt'),
      write('c.txt'),
      write('out/d.txt', '--permissions', 'readonly'),
      write('out/e.txt', '--permissions', 'ask'),
      debug('web_search', { query: 'tea' }),
      debug('run_command', { command: 'true' }, '--permissions', 'unrestricted'),
      debug('read_file', {}),
    ].map((args) => launch(args).ended),
  );
  expect(ended.map(({ code }) => code)).toEqual([0, 0, 1, 1, 1, 1, 0, 2]);
  expect(ended[0].stdout).toContain('Hello');
  expect(ended[0].stdout).not.toContain(API_KEY);
  expect(ended.map(({ stderr }) => stderr).join('')).toMatch(/forbids.*read-only.*no terminal.*no tool.*path/s);
  expect(readdirSync(workspace, { recursive: true }).sort()).toEqual(['a.txt', 'out', 'out/b.txt']);
});

test('roles debug runs a command', async () => {
  const { launch, workspace } = await prepare();
  const args = debug('run_command', { command: 'echo made | tee made.txt' }, '--permissions', 'unrestricted');
  expect(await launch(args).ended).toMatchObject({ code: 0, stdout: expect.stringContaining('made') });
  expect(readFileSync(join(workspace, 'made.txt'), 'utf8')).toBe('made\n');
});

test('roles debug holds a tool to the skill that guards it, as the server does', async () => {
  const { launch } = await prepare({
    files: { 'a.txt': 'Hello', '.claude/skills/tea/SKILL.md': '---\nname: tea\ndescription: Brews.\n---\nBoil.' },
    settings: { skills: { guards: { read_file: 'tea' } } },
  });
  expect(await launch(debug('read_file', { path: 'a.txt' })).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs the skill tea'),
  });
});

test('skills list gives the skills and the refused files', async () => {
  const { launch, workspace } = await prepare({
    files: {
      '.claude/skills/tea/SKILL.md': '---\nname: tea\ndescription: Brews.\n---\nBoil.',
      '.claude/skills/bad/SKILL.md': 'No header',
    },
  });
  const { skills, refused } = JSON.parse((await launch(['skills', 'list', '--json']).ended).stdout);
  expect(skills).toContainEqual({
    name: 'tea',
    description: 'Brews.',
    file: join(workspace, '.claude/skills/tea/SKILL.md'),
  });
  expect(refused).toEqual([{ file: join(workspace, '.claude/skills/bad/SKILL.md'), reason: expect.any(String) }]);
});

test('check names what is missing, and fails only on a fault', async () => {
  const { launch, data, environment } = await prepare({
    roles: { 'tea.md': roleFile('Tea', 'skills: oolong\nhandoffs: nobody') },
  });
  writeFiles(data, { 'mcp.json': JSON.stringify({ mcpServers: { pot: { command: 'no-such-pot' } } }) });
  const sound = await launch(['check']).ended;
  expect(sound.code).toBe(0);
  expect(sound.stdout).toMatch(
    /no such role: nobody.*missing The skill oolong.*missing The program no-such-pot.*missing A model/s,
  );

  // Muster finds the system's git even off PATH, and so must the check.
  const { PATH } = environment;
  environment.PATH = tempFolder();
  expect((await launch(['check']).ended).stdout).toMatch(existsSync('/usr/bin/git') ? /^ok +git$/m : /A working git/);
  writeFileSync(`${environment.PATH}/git`, '#!/bin/sh\necho it is broken >&2; exit 1\n', { mode: 0o755 });
  expect((await launch(['check']).ended).stdout).toMatch(/missing A working git.*: it is broken/);
  environment.PATH = PATH;

  const keyless = { provider: 'openai', model: 'big', apiKey: `$\{NO_SUCH_KEY}` };
  writeFiles(data, { 'models.json': JSON.stringify({ default: 'big', models: { big: keyless } }) });
  expect((await launch(['check']).ended).stdout).toMatch(/missing The model big cannot be called.*NO_SUCH_KEY/);

  writeFiles(data, { 'roles/bad.md': roleFile('Bad', 'execution: soon'), 'mcp.json': '{' });
  const faulty = await launch(['check']).ended;
  expect(faulty.code).toBe(1);
  expect(faulty.stdout).toMatch(/fault .*bad\.md: execution must be plan.*fault .*mcp\.json/s);

  writeFiles(data, { 'settings.json': '{"permissions": "any"}' });
  expect(await launch(['check']).ended).toMatchObject({ code: 1, stdout: expect.stringContaining('settings.json') });
});
