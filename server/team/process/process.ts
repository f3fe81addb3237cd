import { LEADER } from '../../../shared/protocol/names.ts';
import type { WorkflowRun } from '../../../shared/state/process-state.ts';
import { clip } from '../../../shared/util/text.ts';
import { openDecisions } from '../decisions/decision.ts';
import { stepDecisions } from '../decisions/step.ts';
import { notify } from '../mail/mail.ts';
import type { Team } from '../team.ts';
import { reviewGoal } from './goal.ts';
import { blockDependants } from './tasks.ts';
import { activeRun, beginReview, describeStage, enter, howToChoose, nodeOf, routeNamed } from './workflow.ts';

/** The server's own moves, by which it holds the team to its process. Like an agent's, they follow from the state alone. */
export function stepProcess(team: Team): void {
  blockDependants(team);
  stepDecisions(team);
  const run = activeRun(team);
  if (run && !team.state.paused) stepWorkflow(team, run);
}

/** What the process has to say to a team that would otherwise be idle. */
export function prodIdleTeam(team: Team): void {
  const { state } = team;
  if (state.paused || state.held || openDecisions(state).length > 0) return;
  const run = activeRun(team);
  const node = run && nodeOf(run);
  if (!run) reviewGoal(team);
  else if (node?.kind === 'review') beginReview(team, run, node);
  else if (node?.kind === 'stage')
    notify(
      team,
      LEADER,
      `${describeStage(run, node)}\n\nThis stage is still open. Finish it and call report_stage, or use ask if you need the user.`,
    );
  else if (node?.kind === 'branch') notify(team, LEADER, `The workflow still needs a route, so ${howToChoose(node)}`);
}

function stepWorkflow(team: Team, run: WorkflowRun): void {
  const node = nodeOf(run);
  const [leader] = team.state.agents;
  const text = run.reply?.text;
  if (!node) {
    // A workflow chosen with a new conversation waits for the user to say what it is for.
    if (!leader?.inTurn && !leader?.inbox.some(({ urgency }) => urgency !== 'quiet')) return;
    const { name, body, nodes } = run.definition;
    if (body) notify(team, LEADER, `The workflow ${name} has started.\n${clip(body, 12_000)}`, { urgency: 'quiet' });
    enter(team, run, nodes.find(({ kind }) => kind === 'start')?.id ?? '');
  } else if (node.kind === 'stage' && text !== undefined) {
    team.record({ type: 'stage.reported', node: node.id, summary: text });
    enter(team, run, node.next);
  } else if (node.kind === 'branch' && text !== undefined) {
    const target = routeNamed(run, node, text);
    if (target) enter(team, run, target);
  }
}
