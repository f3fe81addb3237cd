// The roles and files with which the fixtures are both written and continued.
import { roleFile } from '../support/muster.ts';

/** Stands in the fixtures for the folder that the teams worked in. */
export const WORKSPACE = '/fixture/workspace';

const guarded = (name, guardrail) => roleFile(name, `guardrails:\n  - {${guardrail}}`);
const ASKS = 'action: ask, pattern: "card-[a-z]+"';
const JUDGED = 'role: judge, rule: No card numbers';

export const roles = {
  'lead.md': roleFile('Lead', 'delegates: worker, planner, output-asks, output-judged'),
  'planner.md': roleFile('Planner', 'execution: plan'),
  'judge.md': roleFile('Judge'),
  'input-asks.md': guarded('input-asks', `on: input, ${ASKS}`),
  'input-judged.md': guarded('input-judged', `on: input, ${JUDGED}`),
  'output-asks.md': guarded('output-asks', `on: output, ${ASKS}`),
  'output-judged.md': guarded('output-judged', `on: output, ${JUDGED}`),
};

export const files = {
  '.muster/skills/tides/SKILL.md': '---\nname: tides\ndescription: About tides.\n---\nGive heights in fathoms.\n',
  '.muster/workflows/notes/WORKFLOW.md': `---
nodes:
  - {id: begin, kind: start, next: draft}
  - {id: draft, goal: Write the notes, next: check}
  - {id: check, kind: review, prompt: Every claim has a source, next: route, reject_to: draft}
  - {id: route, kind: branch, next: [{target: guide, condition: Things break}, {target: done, condition: Nothing breaks}]}
  - {id: guide, goal: Write upgrade steps, next: done}
  - {id: done, kind: end}
---
`,
};

/** Every message and task names its case in square brackets, so that one model can serve all conversations. */
export const caseOf = ({ text }) => /\[case ([a-z-]+)\]/.exec(text)?.[1];

/** Gives each case's `leader` and `others` their replies in order, and after those only an acknowledgement. */
export function repliesFrom(cases) {
  const counts = {};
  return (request) => {
    const [name, side] = [caseOf(request), request.agent === 'leader' ? 'leader' : 'others'];
    const key = `${name} ${side}`;
    counts[key] ??= 0;
    return cases[name]?.[side]?.[counts[key]++] ?? 'Noted.';
  };
}

/** The workspace of the checkpoints' fixture before its team worked. It has enough files for git to pack them. */
export const CHECKPOINTED = Object.fromEntries(
  ['edited', 'private', ...Array.from({ length: 40 }, (_, index) => `src/${index}`)].map((path) => [
    path,
    `old ${path}\n`,
  ]),
);
