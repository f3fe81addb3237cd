import { call, hang, thenNotes } from '../support/model.ts';
import { roleFile } from '../support/muster.ts';

export const AUDITOR = 'Accessibility and Localisation Auditor_1';
const ENGINEER = 'Full-Stack Engineer';

/** Makes a reply report its tokens, most of them cached. */
const spending = (tokens, ...reply) => [
  ...reply,
  { usage: { prompt_tokens: tokens, completion_tokens: 420, prompt_tokens_details: { cached_tokens: tokens * 0.8 } } },
];
const read = (path) => call('read_file', { path });
const tasks = [
  ['full-stack-engineer', 'Fix the rounding in `split`, so that the shares always add up to the total.'],
  ['full-stack-engineer', 'Start the preview server and build the receipt page.'],
  ['full-stack-engineer', 'Write property tests for `split`.'],
  ['code-reviewer', 'Review how receipts use `split`.'],
  ['researcher', 'Find out how other payment libraries share a remainder.'],
  ['auditor', 'Check the receipt with a screen reader in mind.'],
  ['翻訳者', '領収書の文言を日本語と中国語に翻訳してください。'],
  ['worker', 'Update the changelog.'],
];

/** Options for `startMuster`: eight members in mid-work, with long names, code and CJK text. */
export const busyTeam = {
  settings: { permissions: 'unrestricted', limits: { workingMembers: 8 } },
  files: {
    'src/split.js':
      'export function split(cents, people) {\n  const share = Math.floor(cents / people);\n  return Array.from({ length: people }, () => share);\n}\n',
    'README.md': '# Split\n\nThe shares always add up.\n',
  },
  roles: {
    'auditor.md': roleFile('Auditor').replace('name: Auditor', `name: ${AUDITOR.slice(0, -2)}`),
    'translator.md': roleFile('Translator').replace('name: Translator', 'name: 翻訳者'),
  },
  script: {
    leader: ({ step, last }) =>
      last.includes('kind="result"')
        ? spending(
            14_000,
            'The review confirms the cause: `split` drops the remainder. The first shares will take a cent more:\n\n```js\nconst extra = cents % people; // 100 / 3 leaves 1\nreturn shares.map((share, i) => (i < extra ? share + 1 : share));\n```',
          )
        : thenNotes(
            spending(9000, 'I will put the team on it.', ...tasks.map(([to, task]) => call('assign', { to, task }))),
            spending(11_000, 'Everyone has a task.'),
          )({ step }),
    [`${ENGINEER}_1`]: [
      spending(6000, read('src/split.js')),
      spending(
        21_000,
        'The remainder is lost here.',
        call('edit_file', {
          path: 'src/split.js',
          old_text: '  return Array.from({ length: people }, () => share);',
          new_text:
            '  const extra = cents % people;\n  return Array.from({ length: people }, (_, i) => (i < extra ? share + 1 : share));',
        }),
      ),
      hang(
        'The shares now add up for every total. Next I am checking negative amounts, which refunds use, because the floor goes the wrong way there',
      ),
    ],
    [`${ENGINEER}_2`]: [
      spending(5000, call('run_command', { command: 'echo "ready in 212 ms"; sleep 600', background: true })),
      spending(
        8000,
        call('write_file', {
          path: 'public/receipt.html',
          content: '<h1>Receipt 領収書</h1>\n<p>3 people, 100 cents</p>\n',
        }),
      ),
      hang('The page renders three shares. I will add the currency symbol and'),
    ],
    [`${ENGINEER}_3`]: [
      spending(
        7000,
        call('run_command', { command: 'printf "✔ adds up (4 ms)\\n✔ differs by a cent at most\\n"; sleep 600' }),
      ),
    ],
    'Code Reviewer_1': [
      spending(4000, read('README.md')),
      spending(12_000, 'The README promises that shares add up, but **100 cents among 3 people gives 99**.'),
    ],
    Researcher_1: [
      hang(
        'Dinero.js and Money for Ruby both hand out the remainder one unit at a time, starting with the first share. Fowler describes the same',
      ),
    ],
    [AUDITOR]: [
      {
        reasoning: 'A table with no headers is read as a flat list of numbers, so the first thing to check is',
        ...hang(),
      },
    ],
    翻訳者_1: [hang('「お一人様あたりの金額」と訳します。中国語では「每人应付金额」が自然です。端数の説明は')],
    Worker_1: [spending(3000, call('ask', { to: 'Researcher_1', question: 'Does this algorithm have a usual name?' }))],
  },
};
