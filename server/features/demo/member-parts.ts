// The members' parts. Each gives the next line for a story, and claims only what that story's results show.
import { LEADER } from '../../../shared/protocol/names.ts';
import { FAULTY_LINE, FIXED_LINES, PROMISE, TEST_COMMAND } from './sample-project.ts';
import { type Line, quote, type Story } from './story.ts';

const ENGINEER = 'Full-Stack Engineer_1';

const unreadable = (file: string): Line => ({ text: `I did not find what I expected in \`${file}\`, so I stopped.` });

function engineer({ results, mail }: Story): Line {
  const source = results.get('read');
  if (source === undefined)
    return { text: 'Let me see how a bill is divided.', calls: { read: ['read_file', { path: 'split.js' }] } };
  if (!source.includes(FAULTY_LINE)) return unreadable('split.js');

  if (!results.has('ask'))
    return {
      text: 'There it is: `Math.floor` drops the remainder, so $10.00 among three comes to $9.99. Someone has to pay that cent.',
      calls: { ask: ['ask', { to: LEADER, question: 'Who pays the leftover cents: the first people, or the last?' }] },
    };

  const edit = results.get('edit');
  if (edit === undefined) {
    const answered = mail.some(({ from, kind }) => from === LEADER && kind === 'answer');
    return {
      text: `${answered ? 'That settles it.' : 'I have no answer, so I will choose.'} The first people pay one cent more each.`,
      calls: { edit: ['edit_file', { path: 'split.js', old_text: FAULTY_LINE, new_text: FIXED_LINES }] },
    };
  }
  if (!edit.startsWith('Replaced'))
    return { text: `I found the cause in \`split.js\`, but my edit was not confirmed: ${quote(edit)}` };

  const run = results.get('test');
  if (run === undefined)
    return {
      text: 'Now the tests, to prove it.',
      calls: {
        test: [
          'run_command',
          {
            command: TEST_COMMAND,
            escalate: 'Only to show you an approval. Tests usually run in the sandbox, unasked.',
          },
        ],
      },
    };
  const ending = mail.findLast(({ text }) => text.startsWith('Background command'));
  if (run.includes('in the background') && !ending) return { text: 'The tests are still running. I will wait.' };
  return {
    text: `I changed \`split.js\` to give the leftover cents to the first people. ${verdict(ending?.text ?? run)}`,
  };
}

function verdict(output: string): string {
  const passed = /pass (\d+)/.exec(output)?.[1];
  if (passed && output.includes('Exit code 0.')) return `**All ${passed} tests pass.**`;
  if (output.startsWith('The user refused')) return 'The test run was refused, so **the change is untested**.';
  const lastLine = output.trim().split('\n').at(-1) ?? '';
  return `**The tests did not end in a pass:** ${quote(lastLine)}`;
}

function reviewer({ results }: Story): Line {
  const tests = results.get('tests');
  if (tests === undefined)
    return {
      text: 'I will start with what the tests cover, and then look for what they miss.',
      calls: { tests: ['read_file', { path: 'split.test.js' }] },
    };
  if (!tests.includes('split(1000, 3)')) return unreadable('split.test.js');

  const source = results.get('source');
  if (source === undefined)
    return {
      text: 'Two tests: an even bill and an uneven one. Both have three people at the table. What happens when there is nobody?',
      calls: { source: ['read_file', { path: 'split.js' }] },
    };
  if (!source.includes('cents / people')) return unreadable('split.js');
  return { text: 'One gap is left for later: `split` accepts zero people, and no test covers that.' };
}

function researcher({ results }: Story): Line {
  const [readme, uses] = [results.get('readme'), results.get('uses')];
  if (readme === undefined || uses === undefined)
    return {
      text: 'Two things to find out: what the project promises, and who relies on `split`.',
      calls: { readme: ['read_file', { path: 'README.md' }], uses: ['search_files', { pattern: 'split\\(' }] },
    };
  if (!readme.includes(PROMISE)) return unreadable('README.md');

  const caller = results.get('caller');
  if (caller === undefined)
    return {
      text: 'The README is clear that no cent may go missing. Next I will look at how `receipt.js` uses the shares.',
      calls: { caller: ['read_file', { path: 'receipt.js' }] },
    };
  if (!caller.includes('shares[i]')) return unreadable('receipt.js');

  if (!results.has('tell'))
    return {
      text: 'The engineer should know this.',
      calls: {
        tell: ['tell', { to: ENGINEER, text: 'receipt.js pairs shares with names, so keep one share a person.' }],
      },
    };
  return { text: 'The README promises that the shares add up, and `receipt.js` relies on one share a person.' };
}

export const MEMBERS = [
  {
    role: 'full-stack-engineer',
    title: 'Fix',
    task: 'Fix the missing cent in split.js, then run the tests. Change no other file.',
    part: engineer,
  },
  {
    role: 'code-reviewer',
    title: 'Review',
    task: 'Find what the tests of split.js miss. Edit nothing.',
    part: reviewer,
  },
  {
    role: 'researcher',
    title: 'Research',
    task: 'Find what the README promises and who calls split. Tell the engineer what matters.',
    part: researcher,
  },
];
