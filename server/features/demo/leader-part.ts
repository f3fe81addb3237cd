import { MEMBERS } from './member-parts.ts';
import { FAULTY_LINE, FIXED_LINES } from './sample-project.ts';
import { type Letter, type Line, quote, type Story } from './story.ts';

const INVITATION = 'To give a team a job of your own, connect a model and start a new conversation.';

/** The leader's next line. Its report is made of the members' results and its own look at the file. */
export function leader({ results, mail, said }: Story): Line {
  if (!results.has('look'))
    return {
      text: 'Welcome! In this demo our words are scripted, but the tools, files and mail are real. Our job is a bill splitter that loses money. Let me take a look.',
      calls: { look: ['list_files', { pattern: '*' }], tests: ['read_file', { path: 'split.test.js' }] },
    };

  const unassigned = MEMBERS.filter(({ role }) => !results.has(role));
  if (unassigned.length > 0)
    return {
      text: 'Three members can work on this side by side.',
      calls: Object.fromEntries(unassigned.map(({ role, task }) => [role, ['assign', { to: role, task }]])),
    };

  const endings = mail.filter(({ kind }) => kind === 'result' || kind === 'failure');
  const tasks = MEMBERS.map(({ role, title }) => {
    const assigned = results.get(role) ?? '';
    const member = /^Assigned T\d+ to (.+)\.$/.exec(assigned)?.[1];
    const refusal = { from: role, kind: 'failure', text: assigned };
    return { title, member, ending: member ? endings.findLast(({ from }) => from === member) : refusal };
  });
  const working = tasks.filter(({ ending }) => !ending).map(({ member }) => member);

  const question = mail.find(({ from, kind }) => kind === 'question' && working.includes(from));
  if (question && !results.has('answer'))
    return {
      text: 'The engineer needs a decision.',
      calls: { answer: ['answer', { to: question.from, text: 'The first people, one cent each.' }] },
    };

  if (working.length > 0) {
    const tip = 'The team is at work. Try interrupting: write to any of us, even in mid-sentence.';
    if (!said.some((text) => text.endsWith(tip))) return { text: tip };
    if (endings.length === 0) return { text: 'I will rest until a result comes in, which costs no tokens.' };
    return { text: `${endings.at(-1)?.from} is back. I am still waiting for ${working.join(' and ')}.` };
  }

  // A member that the user stopped and then woke reports twice, which calls for another look.
  const step = `check${endings.length}`;
  const source = results.get(step);
  if (source === undefined)
    return {
      text: 'Everyone is back. I will check the file myself.',
      calls: { [step]: ['read_file', { path: 'split.js' }] },
    };

  const findings = tasks.map(({ title, ending }) => `- **${title}:** ${ending && finding(ending)}`);
  const report = [summary(source), findings.join('\n'), `That was the demo. ${INVITATION}`].join('\n\n');
  return { text: said.some((text) => text.endsWith(report)) ? `The demo is over. ${INVITATION}` : report };
}

const finding = ({ from, kind, text }: Letter): string =>
  kind === 'result' ? `${from} reports: ${text}` : `${from} did not finish: ${quote(text.split('\n')[0] ?? '')}`;

function summary(source: string): string {
  if (source.includes(FIXED_LINES))
    return `## The missing cent is back\n\n\`\`\`js\n${FIXED_LINES.replace(/^ +/gm, '')}\n\`\`\``;
  if (source.includes(FAULTY_LINE)) return '## The cent is still missing\n\n`split.js` still drops the remainder.';
  return '## I could not confirm a fix\n\nI did not find what I expected in `split.js`.';
}
