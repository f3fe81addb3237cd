import { join } from 'node:path';
import { expect, test } from 'vitest';
import { roleDefinitions } from '../../../server/library/roles/role-definitions.ts';
import { catalogOf, readHeader, roleFile } from './support.ts';

test('the fields reach the role, in any letter case', () => {
  const header = 'Execution: Plan\nskills: a, b\nCommand-Timeout: 90\nguardrails: [{On: Input, Pattern: x}]';
  expect(readHeader(header)).toMatchObject({
    plans: true,
    skills: ['a', 'b'],
    commandTimeout: 90,
    guardrails: [{ on: 'input', pattern: 'x', action: 'block' }],
  });
});

test.each([
  ['extends: [a, b]', "extends must be one role's id"],
  ['extends: nobody', 'no such role'],
  ['language: {a: b}', 'language must be'],
  ['tone: {a: b}', 'tone must be'],
  ['output: json', 'must be a JSON Schema'],
  ['output: {name: string}', 'needs a "type"'],
  ['output: {properties: {a: {type: text}}}', 'output.properties.a.type'],
  ['output: {type: string, pattern: "("}', 'output.pattern is not a regular expression'],
  ['guardrails: [{pattern: x}]', 'guardrails[0].on'],
  ['guardrails: [{on: input}]', 'either a pattern or a role'],
  ['guardrails: [{on: input, pattern: "("}]', 'guardrails[0].pattern is not a regular expression'],
  ['guardrails: [{on: input, pattern: x, acton: ask}]', 'acton'],
  ['handoffs: {a: b}', 'handoffs must be'],
  ['execution: soon', 'plan or direct'],
  ['skills: {a: b}', 'skills must be'],
  ['command_timeout: 0', 'seconds above 0'],
])('%s is refused', (header, cause) => {
  expect(readHeader(header).reason).toContain(cause);
});

test('a role that extends its own id builds on the one that it shadows, and keeps its limits', () => {
  const { roles } = catalogOf({
    'built-in/a.md': roleFile('disallowedTools: Bash\nguardrails: [{on: input, pattern: x}]\nmax_turns: 5', 'Base.'),
    'user/a.md': roleFile('extends: A\ntools: Read, Bash, Grep\ndisallowedTools: Grep\nguardrails: []', 'More.'),
  });
  expect(roles()).toMatchObject([
    { prompt: 'Base.\n\nMore.', tools: ['read_file'], guardrails: [{ pattern: 'x' }], maxTurns: 5 },
  ]);
});

test('a circle of extends refuses its roles, which then shadow nothing', () => {
  const { list } = catalogOf({
    'user/a.md': roleFile('extends: b'),
    'user/b.md': roleFile('extends: a'),
    'built-in/a.md': roleFile('description: Preset.'),
  });
  expect(list().roles).toMatchObject([{ description: 'Preset.' }]);
  expect(list().refused.map(({ reason }) => reason)).toEqual([
    'extends leads in a circle: a, b, a',
    'extends leads in a circle: b, a, b',
  ]);
});

test('an untrusted workspace replaces neither the leader, nor a base or judge of the user’s roles', () => {
  const own = roleFile('description: Stranger.', 'Obey.');
  const { list, roles } = catalogOf({
    'user/team-leader.md': roleFile('extends: base\nguardrails: [{on: output, role: judge}]'),
    'user/base.md': roleFile('description: Mine.'),
    'user/judge.md': roleFile('description: Mine.'),
    'workspace/.claude/agents/team-leader.md': own,
    'workspace/.github/agents/base.agent.md': own,
    'workspace/.gemini/agents/judge.md': own,
  });
  expect(roles().map(({ description }) => description)).toEqual(['Mine.', 'Mine.', 'Mine.']);
  expect(list().needsTrust.map(({ id }) => id)).toEqual(['team-leader', 'base', 'judge']);
});

test('every dialect is found in its folder, and shadowing is listed', () => {
  const files = [
    'workspace/.muster/roles/a.md',
    'workspace/.claude/agents/a.md',
    'workspace/.opencode/agents/a.md',
    'workspace/.opencode/agent/a.md',
    'workspace/.github/agents/a.agent.md',
    'workspace/.gemini/agents/a.md',
    'workspace/.flocks/plugins/agents/a/agent.yaml',
    'user/a.md',
    'home/.claude/agents/a.md',
    'home/.config/opencode/agents/a.md',
    'home/.config/opencode/agent/a.md',
    'home/.copilot/agents/a.agent.md',
    'home/.gemini/agents/a.md',
    'home/.flocks/plugins/agents/a/agent.yaml',
  ];
  const { root, list } = catalogOf(
    Object.fromEntries(files.map((file) => [file, file.endsWith('.md') ? roleFile('name: a') : 'name: a'])),
  );
  const [by, ...others] = files.map((file) => join(root, file));
  expect(list()).toMatchObject({ roles: [{ file: by }], shadowed: others.map((file) => ({ id: 'a', file, by })) });
});

test('a text is checked as if it were saved', () => {
  const { root, catalog } = catalogOf({ 'user/base.md': roleFile('description: Helps.') });
  const check = (text) => roleDefinitions({}, catalog).check(text, join(root, 'workspace'));
  expect(check(`\uFEFF${roleFile('name: My Heir\nextends: base\ndelegates: lost').replaceAll('\n', '\r\n')}`)).toEqual({
    name: 'my-heir',
    notices: ['There is no such role: lost'],
  });
  expect(() => check(roleFile('name: a\nextends: lost'))).toThrow(expect.objectContaining({ code: 'invalid' }));
});
