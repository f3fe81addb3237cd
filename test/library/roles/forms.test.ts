import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { createCatalog } from '../../../server/library/roles/catalog.ts';
import { tempFolder } from '../../support/folders.ts';

const forms = fileURLToPath(new URL('../../fixtures/role-forms', import.meta.url));
const presets = fileURLToPath(new URL('../../../roles', import.meta.url));
const expected = Object.entries(JSON.parse(readFileSync(join(forms, 'expected.json'), 'utf8')).files);

function open(builtIn) {
  const empty = tempFolder();
  const catalog = createCatalog(
    { builtIn, user: empty, trusted: [] },
    { trusts: () => false, knowsModel: () => false, knowsSkill: () => true },
  );
  return { list: catalog.list(empty), roles: catalog.roles(empty) };
}

test.each(expected)('%s reads as expected', (name, { refused, form, thinking_mode, ...role }) => {
  const { list, roles } = open(forms);
  const file = join(forms, name);
  if (refused) return expect(list.refused).toContainEqual({ file, reason: expect.stringContaining(refused) });
  const { rules, mcp, delegates, delegatable, ...found } = list.roles.find((role) => role.file === file);
  expect(roles.find(({ id }) => id === role.id).thinking).toBe(thinking_mode);
  expect({ ...found, notices: found.notices.map(({ code }) => code).sort() }).toEqual({ ...role, file });
});

test('nothing else is taken for a role, and no header is evaluated', () => {
  const { list } = open(forms);
  expect(list.roles.length + list.refused.length).toBe(expected.length);
  expect(globalThis.roleFormEvaluated).toBeUndefined();
});

test("the dialects' prompts and limits reach the role", () => {
  const roles = Object.fromEntries(open(forms).roles.map((role) => [role.id, role]));
  expect(roles).toMatchObject({
    'seed-counter': { prompt: 'You count seed packets.\n\n---\n\ntools: Bash', delegatable: true, delegates: [] },
    'map-viewer': { maxTurns: 6 },
    'bell-tuner': { prompt: 'You check tuning notes.' },
    '11-opencode-permission': { delegatable: false },
    '12-opencode-v2': { maxTurns: 9 },
    'moth-surveyor': { maxTurns: 12, timeout: 240 },
    'lamp-inspector': { prompt: 'You inspect lamp reports.' },
  });
});

test('the presets load cleanly, and the leader can assign to all but the server’s reviewers', () => {
  const { list, roles } = open(presets);
  expect(list.refused).toEqual([]);
  expect(list.roles.flatMap((role) => role.notices)).toEqual([]);
  expect(roles.filter((role) => role.delegatable).map((role) => role.name)).toEqual([
    'Brainstormer',
    'Code Reviewer',
    'Full-Stack Engineer',
    'Generalist',
    'Researcher',
    'UI Operator',
  ]);
  expect(roles.find((role) => role.id === 'team-leader')).toMatchObject({ delegates: ['*'], maxTurns: 300 });
  const reviewer = roles.find((role) => role.id === 'code-reviewer');
  expect(reviewer.tools).toEqual(['read_file', 'list_files', 'search_files', 'run_command']);
});
