import { LEADER, OUTSIDE, sameName, USER } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { WorkflowNode } from '../../../shared/protocol/workflow.ts';
import type { WorkflowRun } from '../../../shared/state/process-state.ts';
import { findAgent } from '../../../shared/state/team-queries.ts';
import { clip } from '../../../shared/util/text.ts';
import { rulingOn } from '../decisions/approvals.ts';
import { membersResults, startReview, unreadFrom, usersWords } from '../decisions/reviewers.ts';
import { findRole, rolesOnOffer, startMember } from '../loop/members.ts';
import { requireAgent } from '../loop/roster.ts';
import { notify, post } from '../mail/mail.ts';
import { postOutsideData } from '../mail/outside-data.ts';
import type { Team } from '../team.ts';

type Node<Kind extends WorkflowNode['kind']> = Extract<WorkflowNode, { kind: Kind }>;

export const activeRun = ({ state }: Pick<Team, 'state'>): WorkflowRun | undefined =>
  state.workflow?.status === 'running' ? state.workflow : undefined;
export const nodeOf = (run: WorkflowRun, id = run.node): WorkflowNode | undefined =>
  run.definition.nodes.find((node) => node.id === id);

/** The definition is copied into the journal, so an edit of the file cannot change a run. */
export function startWorkflow(team: Team, name: string): void {
  const running = activeRun(team);
  if (running) throw new Refusal('conflict', `The workflow ${running.definition.name} is running. Leave it first.`);
  const workflow = team.world.workflow(team.state.workspace, name);
  team.record({ type: 'workflow.started', workflow });
}

export function endWorkflow(team: Team, status: 'done' | 'failed' | 'left', reason?: string): void {
  const run = activeRun(team);
  if (!run) throw new Refusal('not_found', 'No workflow is running.');
  const question = team.state.requests.find(({ message, to }) => message === run.awaits && to === USER);
  if (question) notify(team, USER, 'The choice is no longer needed.', { replyTo: question.message, urgency: 'quiet' });
  team.record({ type: 'workflow.state', node: run.node ?? '', status, reason });
  const ending = {
    done: 'is done. Give the user your final report.',
    failed: `has failed: ${reason}\nTell the user where the work stands.`,
    left: 'was left by the user.',
  }[status];
  notify(team, LEADER, `The workflow ${run.definition.name} ${ending}`, {
    urgency: status === 'left' ? 'quiet' : 'wake',
  });
}

/** `feedback` is why the work has come back to a stage. */
export function enter(team: Team, run: WorkflowRun, id: string, feedback = '', passed: string[] = []): void {
  const node = nodeOf(run, id);
  if (!node || passed.includes(id)) {
    endWorkflow(team, 'failed', `Its node "${id}" leads nowhere.`);
    return;
  }
  team.record({ type: 'workflow.state', node: id, status: 'running' });
  const next = nextWithoutStopping(node);
  if (next) enter(team, run, next, feedback, [...passed, id]);
  else if (node.kind === 'stage') beginStage(team, run, node, feedback);
  else if (node.kind === 'review') beginReview(team, run, node);
  else if (node.kind === 'end') endWorkflow(team, 'done');
  else if (node.kind === 'branch') {
    const choices = node.routes.map(({ target, condition }) => ({
      value: target,
      label: nodeOf(run, target)?.name ?? target,
      hint: condition,
    }));
    const text = `${node.name}: which way next?\n${routesOf(node)}${feedback && `\n\n${feedback}`}`;
    post(team, { from: LEADER, to: USER, kind: 'question', text, urgency: 'wake', choices, stage: true });
    notify(
      team,
      LEADER,
      `The user is being shown a menu of the routes below. End your turn now. Only if later mail brings an answer in other words, or says that none will come, ${howToChoose(node)}`,
      { urgency: 'quiet' },
    );
  }
}

/** The start has nothing to do, and neither has a branch with one route. */
function nextWithoutStopping(node: WorkflowNode): string | undefined {
  if (node.kind === 'start') return node.next;
  return node.kind === 'branch' && node.routes.length === 1 ? node.routes[0]?.target : undefined;
}

export const howToChoose = (node: Node<'branch'>): string =>
  `choose by these conditions and anything that the user has said, and call report_stage with the route as next:\n${routesOf(node)}`;

export const routesOf = ({ routes }: Node<'branch'>): string =>
  routes.map(({ target, condition }, index) => `${index + 1}. ${target}${condition && `: ${condition}`}`).join('\n');

/** The route that an answer names, by its node's id or name or by its number. */
export function routeNamed(run: WorkflowRun, { routes }: Node<'branch'>, answer: string): string | undefined {
  const named = routes.find(({ target }) =>
    [target, nodeOf(run, target)?.name ?? ''].some((name) => sameName(name, answer.trim())),
  );
  return (named ?? routes[Number(answer) - 1])?.target;
}

export const describeStage = ({ definition }: WorkflowRun, { name, goal, instructions }: Node<'stage'>): string =>
  `Workflow ${definition.name}, stage "${name}".\nGoal: ${goal}${instructions && `\nInstructions: ${instructions}`}`;

function reportsOf(run: WorkflowRun): string {
  const lines = run.reports.map(({ node: id, summary, passed }) => {
    const node = nodeOf(run, id);
    return `- Stage "${node?.name}"${passed ? ' (already reviewed)' : ''}, with the goal ${JSON.stringify(node?.kind === 'stage' ? node.goal : '')}, reported: ${JSON.stringify(clip(summary, 12_000))}`;
  });
  return lines.join('\n');
}

function beginStage(team: Team, run: WorkflowRun, node: Node<'stage'>, feedback: string): void {
  const brief = [describeStage(run, node), feedback].filter(Boolean).join('\n\n');
  // A workflow gives the first agent no reach that its own role lacks.
  const role = node.role && findRole(rolesOnOffer(team, LEADER), node.role);
  const leader = requireAgent(team.state, LEADER);
  if (!role || rulingOn(team, leader, { kind: 'role', target: role.id }).effect !== 'allow') {
    const missing = node.role
      ? ` Its role, ${node.role}, is not one that you can assign to${role ? ' unasked' : ''}, so it falls to you.`
      : '';
    notify(
      team,
      LEADER,
      `${brief}\n\nDo this stage and no later one, yourself or through members, then call report_stage.${missing}`,
    );
    return;
  }
  // A stage that comes round again goes back to the member who knows it.
  const earlier = findAgent(team.state, run.reports.find((report) => report.node === node.id)?.member ?? '');
  const member = earlier?.name ?? startMember(team, role, { parent: LEADER });
  const text = [brief, usersWords(team), reportsOf(run)].filter(Boolean).join('\n\n');
  const task = `T${team.state.counts.tasks + 1}`;
  post(team, { from: LEADER, to: member, kind: 'task', text, urgency: 'wake', task, stage: true });
  const data = run.data ?? unreadFrom(team, OUTSIDE)[0]?.text;
  if (data && !earlier) postOutsideData(team, member, data);
  notify(
    team,
    LEADER,
    `The workflow has given the stage "${node.name}" to ${member} as ${task}. End your turn, and leave it to them.`,
    { urgency: 'quiet' },
  );
}

export function beginReview(team: Team, run: WorkflowRun, node: Node<'review'>): void {
  const brief = [
    `Review "${node.name}" of the workflow ${run.definition.name}. Pass the work only if this holds:\n${node.prompt}`,
    usersWords(team),
    reportsOf(run),
    membersResults(team, run.since),
  ];
  const mayRunCommands = run.definition.reviewMode === 'active';
  startReview(team, { purpose: 'workflow', subject: node.id, since: run.since }, brief, mayRunCommands);
}

export function judgeStage(team: Team, pass: boolean, reason: string): void {
  const run = activeRun(team);
  const node = run && nodeOf(run);
  if (!run || node?.kind !== 'review') return;
  team.record({ type: 'stage.judged', node: node.id, pass });
  const rejects = run.rejects.find((count) => count.node === node.id)?.count ?? 0;
  if (pass) {
    notify(team, LEADER, `The review "${node.name}" passed: ${reason}`, { urgency: 'quiet' });
    enter(team, run, node.next);
  } else if (rejects >= node.maxRejects)
    endWorkflow(team, 'failed', `"${node.name}" rejected the work ${rejects} times in a row. The last time: ${reason}`);
  else
    enter(
      team,
      run,
      node.rejectTo,
      `The review "${node.name}" sent the work back (${rejects} of ${node.maxRejects}): ${reason}`,
    );
}
