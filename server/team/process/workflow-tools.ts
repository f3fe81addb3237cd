import { z } from 'zod';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { define, words } from '../calls/team-tool.ts';
import { activeRun, enter, nodeOf, routeNamed, routesOf, startWorkflow } from './workflow.ts';

export const startWorkflowTool = define({
  name: 'start_workflow',
  description: 'Start a workflow that the user asks for.',
  parameters: z.object({ name: z.string() }),
  run({ name }, { team }) {
    startWorkflow(team, name);
    return 'Started. Its first stage follows as mail.';
  },
});

export const reportStage = define({
  name: 'report_stage',
  description: 'Report that the workflow’s current stage is done. The server moves on, and mails you what is next.',
  parameters: z.object({
    summary: words.describe('What was done, where it is, and how it was checked. A reviewer may read this.'),
    next: z.string().optional().describe('Only at a branch: the route to take.'),
  }),
  run({ summary, next = '' }, { team, agent }) {
    const run = activeRun(team);
    const node = run && nodeOf(run);
    const open = team.state.requests.filter(({ from, kind }) => from === agent.name && kind === 'task');
    // A stage's mail is read between steps, so a second report in one round would be of a stage that was never seen.
    const unread = run?.rounds === 0;
    if (!run || !node || unread || (node.kind !== 'stage' && !(node.kind === 'branch' && run.reply)))
      throw new Refusal(
        'conflict',
        'No stage is waiting for your report. End your turn; mail will tell you what is next.',
      );
    if (open.length > 0)
      throw new Refusal(
        'conflict',
        `The stage is not done while ${open.map(({ task }) => task).join(', ')} is open. End your turn to wait, or stop the member.`,
      );

    const target = node.kind === 'stage' ? node.next : routeNamed(run, node, next);
    if (!target)
      throw new Refusal('invalid', `Set next to one of these routes:\n${node.kind === 'branch' && routesOf(node)}`);
    if (node.kind === 'stage') team.record({ type: 'stage.reported', node: node.id, summary });
    enter(team, run, target);
    return 'Reported. If no mail follows this, end your turn: the workflow will wake you.';
  },
});
