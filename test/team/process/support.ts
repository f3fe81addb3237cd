import { call } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';

export const workflowFile = (nodes, header = 'name: flow') =>
  `---\n${header}\nnodes:\n${nodes.map((node) => `  - {${node}}\n`).join('')}---\nMind the gap.\n`;

/** Draft, review, and then either an extra stage, another draft or the end. */
export const NODES = [
  'id: begin, kind: start, next: draft',
  'id: draft, goal: Write the notes, instructions: Cite commits, next: check',
  'id: check, kind: review, prompt: Every claim has a source, next: route, reject_to: draft, max_rejects: 2',
  'id: route, kind: branch, next: [{target: migrate, condition: Things break}, {target: done, condition: Nothing breaks}, {target: draft, condition: More to say}]',
  'id: migrate, name: Upgrade guide, goal: Write upgrade steps, next: done',
  'id: done, kind: end',
];
export const FLOW_PATH = '.muster/workflows/flow/WORKFLOW.md';

export const report = (summary = 'Done.', next) => call('report_stage', { summary, next });
export const pass = (reason = 'It holds.') => call('verdict', { pass: true, reason });
export const reject = (reason) => call('verdict', { pass: false, reason });
export const doubt = (reason) => call('verdict', { pass: true, reason, needs_user: true });

/** A leader that reports each stage as soon as it is given one. */
export const diligent = ({ last }) => (last.includes('then call report_stage') ? report() : 'Noted.');

export const pathOf = (team) =>
  team.all('workflow.state').map(({ node, status }) => (status === 'running' ? node : status.toUpperCase()));

/** A conversation in which the workflow `flow` has been started. Unless `script` says otherwise, every review passes. */
export async function startFlow({ script, nodes = NODES, header, files, create, ...options } = {}) {
  const muster = await startMuster({
    script: { leader: diligent, '*': () => pass(), ...script },
    files: { [FLOW_PATH]: workflowFile(nodes, header), ...files },
    ...options,
  });
  const team = await muster.create(create);
  await team.send('/workflow flow Write release notes');
  return { muster, team, model: muster.model };
}

/** Waits for the `count`th time that the user is offered routes. */
export const menu = (team, count = 1) =>
  team.until(() => team.all('message.queued').filter(({ choices }) => choices)[count - 1], 'a menu');

/** Waits until the workflow has ended and the team is at rest. */
export async function ends(team, status = 'done') {
  await team.event('workflow.state', { status });
  await team.reaches('idle');
}
