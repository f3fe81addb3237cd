import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { roleFile, startMuster } from '../../support/muster.ts';
import { skillFile, startSkills } from '../skills/support.ts';
import { ask, at, get } from './support.ts';

const check = async (muster, kind, text) => (await ask(muster, 'POST', `/studio/${kind}/check`, { text })).body;

async function save(muster, kind, file, text) {
  const { version } = await get(muster, at(kind, file));
  return (await ask(muster, 'PUT', at(kind, file), { text, version })).body;
}

test('a name that refers to nothing is pointed out', async () => {
  const muster = await startMuster();
  const stageOf = (role) =>
    `---\nname: flow\nnodes:\n- {id: a, kind: start, next: b}\n- {id: b, goal: Work, role: ${role}, next: c}\n- {id: c, kind: end}\n---\n`;
  for (const [kind, text, ...notices] of [
    ['workflow', stageOf('Code Reviewer')],
    ['workflow', stageOf('reseacher'), 'node "b": there is no role "reseacher"'],
    ['workflow', stageOf('team-leader'), 'cannot be given tasks'],
    ['role', roleFile('A', 'skills: [delegating, delegatin]'), 'no such enabled skill: delegatin'],
    ['role', roleFile('A', 'delegates: [worker, Code Reviewer]'), 'write code-reviewer in place of Code Reviewer'],
  ])
    expect((await check(muster, kind, text)).notices).toEqual(notices.map((words) => expect.stringContaining(words)));
});

test("a fault is told in plain words, and not in a library's", async () => {
  const muster = await startMuster();
  for (const [header, words] of [
    ['guardrails: [{pattern: x}]', 'guardrails[0].on is missing, and must be text'],
    ['guardrails: [{on: input, pattern: "("}]', 'guardrails[0].pattern is not a regular expression'],
    ['output: {type: object, required: name}', 'output.required must be a list, not text'],
    ['tone: dry: very', 'at line 5: check the indentation, and put a value that holds ": "'],
    ['tools: [a', 'close each bracket'],
  ])
    expect((await check(muster, 'role', roleFile('A', header))).fault).toContain(words);
  const { body } = await ask(muster, 'POST', '/studio/role/duplicate', { file: join(muster.roleFolder, 'worker.md') });
  expect(body.error.message).toBe('name is missing, and must be text.');
});

test("a skill's guards and switch follow its rename, and go when the last skill of its name does", async () => {
  const files = {
    '.muster/skills/tidy/SKILL.md': skillFile('tidy'),
    '.muster/skills/both/SKILL.md': skillFile('both'),
  };
  const other = tempFolder({ '.muster/skills/both/SKILL.md': skillFile('both') });
  const skills = { guards: { list_files: 'Tidy', write_file: 'both' }, disabled: ['tidy'] };
  const { muster, use } = await startSkills({ files, settings: { skills, trusted: [other] } });
  const [tidy, both] = Object.keys(files).map((file) => join(muster.workspace, file));
  const now = async () => (await get(muster, '/settings')).skills;

  await save(muster, 'skill', tidy, skillFile('neat'));
  expect(await now()).toMatchObject({ guards: { list_files: 'neat', write_file: 'both' }, disabled: ['neat'] });
  for (const file of [tidy, both]) await ask(muster, 'DELETE', at('skill', file));
  expect(await now()).toEqual({ guards: { write_file: 'both' }, disabled: [], suggest: false });
  expect((await use('list_files', { pattern: '*' })).outcome).toBe('ok');
});

test("another tool's refused file is no longer refused once it is mended, and stays as it was", async () => {
  const cases = [
    ['role', '.claude/agents/bad.md', 'Only words', roleFile('Good')],
    ['role', '.claude/agents/nameless.md', 'Only words', '---\ndescription: Works.\n---\nYou work.'],
    ['role', '.claude/agents/heir.md', roleFile('Heir', 'extends: nobody'), roleFile('Heir')],
    ['skill', '.claude/skills/odd/SKILL.md', 'Only words', skillFile('even')],
  ];
  const muster = await startMuster({ files: Object.fromEntries(cases.map(([, path, text]) => [path, text])) });
  for (const [kind, path, broken, mended] of cases) {
    const file = join(muster.workspace, path);
    const copy = await save(muster, kind, file, mended);
    const { refused, shadowed } = await get(muster, `/${kind}s`);
    expect(refused.map((one) => one.file)).not.toContain(file);
    expect(shadowed).toContainEqual(expect.objectContaining({ file, by: copy.file }));
    expect(readFileSync(file, 'utf8')).toBe(broken);
  }
});

test("a workspace's code reviewer is an ordinary role, and only a gate's reviewer waits for trust", async () => {
  const own = ['code-reviewer', 'goal-reviewer', 'approval-reviewer', 'workflow-reviewer'];
  const muster = await startMuster({
    files: Object.fromEntries(own.map((id) => [`.claude/agents/${id}.md`, roleFile(id)])),
  });
  const { roles, needsTrust } = await get(muster, '/roles');
  expect(roles.find(({ id }) => id === 'code-reviewer').file).toContain(muster.workspace);
  expect(needsTrust.map(({ id }) => id)).toEqual(['approval-reviewer', 'goal-reviewer', 'workflow-reviewer']);
});
