import { expect, test } from 'vitest';
import { checkJson, checkMarkdown, checkYaml } from './files.ts';
import { pages } from './pages.ts';
import { checkProgram } from './program.ts';
import { checkShell } from './shell.ts';

const CHECKS = {
  sh: checkShell,
  ts: checkProgram,
  json: checkJson,
  jsonc: checkJson,
  markdown: checkMarkdown,
  yaml: checkYaml,
};

/** Why the blocks of a page and language are not checked here. */
const UNCHECKED = {
  'docs/architecture.md ts': 'They are parts of the server’s source, and no programs of their own.',
  'docs/changes-that-wait.md text': 'It is a transcript.',
  'docs/concepts.md mermaid': 'It is a diagram.',
  'docs/costs.md text': 'It is a command’s output.',
  'docs/documents.md text': 'It is a tool’s result.',
  'docs/mcp.md text': 'It is a message, as in test/features/mcp/prompts.test.ts.',
  'docs/people.md nginx': 'test/api/people/proxy.test.ts runs it in a real nginx.',
  'docs/protocol.md text': 'test/docs/starting.test.ts plays it on a socket.',
  'docs/rewind.md text': 'It is a part of a task’s result.',
  'docs/set-up.md text': 'They are instruction files, as in test/features/instructions/.',
  'docs/studio.md diff': 'It shows what the form changes in a role.',
  'docs/terminal.md text': 'It is a picture of the screen.',
  'docs/tutorial.md text': 'test/browser/tutorial.test.ts sends them.',
};

const keyOf = ({ page, language }) => `${page} ${language}`;
const blocks = pages.flatMap(({ blocks }) => blocks);
const checked = blocks.filter((block) => !UNCHECKED[keyOf(block)]);

test.for(checked.map((block) => [block.place, block]))('the example at %s works', async ([, block], context) => {
  expect(Object.keys(CHECKS), 'Give it a language with a check, or list it in UNCHECKED').toContain(block.language);
  await CHECKS[block.language](block, context);
});

test('no reason outlives its block', () => {
  expect(blocks.map(keyOf)).toEqual(expect.arrayContaining(Object.keys(UNCHECKED)));
});

test.for([
  ['sh', 'A=1 npx muster run "Go" --colour | cat', /unknown option/],
  ['sh', 'cd x && muster rules list', /unknown command/],
  ['sh', 'npm start -- --permissions all', /Allowed choices/],
  ['sh', 'npm install -g muster-team', /no registry/],
  ['sh', 'MUSTER_MODLE=x npm start', /MUSTER_MODLE/],
  ['sh', 'muster roles show nobody', /There is no role/],
  ['json', '{"permissions": "all"}', /fault/],
  ['json', '{"colour": "red"}', /No check knows/],
  ['yaml', 'max_turns: many\n', /fault/],
])('a wrong %s example fails: %s', async ([language, text, cause]) => {
  const error = await CHECKS[language]({ language, text }).catch((thrown) => thrown);
  expect(`${error.message} ${error.actual}`).toMatch(cause);
});
