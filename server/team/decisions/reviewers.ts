import { LEADER, SYSTEM, USER } from '../../../shared/protocol/names.ts';
import type { Approval, Mail } from '../../../shared/protocol/records.ts';
import type { Review } from '../../../shared/state/process-state.ts';
import { currentTask, findAgent, owedBy } from '../../../shared/state/team-queries.ts';
import { clip } from '../../../shared/util/text.ts';
import { isScreened } from '../calls/scope.ts';
import { latestWithin } from '../context/history.ts';
import { findRole, setupOf, startMember } from '../loop/members.ts';
import { dismiss, stopAgent } from '../loop/stop.ts';
import { post, reply } from '../mail/mail.ts';
import type { Verdict } from '../ports.ts';
import { describeCheck } from '../process/describe-check.ts';
import type { Team } from '../team.ts';

const READING_TOOLS = ['read_file', 'list_files', 'search_files'];
const EVIDENCE_LENGTH = 6000;
const USERS_WORDS_LENGTH = 30_000;

/** Starts a member of the role `PURPOSE-reviewer`, with a fresh context and tools that change nothing. */
export function startReview(
  team: Team,
  review: Omit<Review, 'reviewer'>,
  brief: string[],
  mayRunCommands: boolean,
): void {
  const { state, world } = team;
  const id = `${review.purpose}-reviewer`;
  const role = findRole(world.catalog.roles(state.workspace), id);
  if (!role) {
    team.pause(`The role ${id} is missing, so nothing can be reviewed.`);
    return;
  }
  const { prompt, allowance, rules, model, thinking, sampling, commandTimeout } = setupOf(role);
  const kept = { prompt, allowance, rules, model, thinking, sampling, commandTimeout };
  const tools = role.tools.filter((tool) => READING_TOOLS.includes(tool) || (mayRunCommands && tool === 'run_command'));
  const reviewer = startMember(team, role, { parent: LEADER, setup: { ...kept, tools, delegates: [], reviews: true } });
  team.record({ type: 'review.started', reviewer, ...review });
  post(team, { from: SYSTEM, to: reviewer, kind: 'task', text: brief.filter(Boolean).join('\n\n'), urgency: 'wake' });
}

/** In the mode `auto`, a reviewer sees each approval before the user does. */
export function reviewApproval(team: Team, pending: Approval): void {
  const { approval, agent, tool, arguments: args, kind, target, reason, diff } = pending;
  const task = currentTask(team.state, agent);
  const brief = [
    `May ${agent} do this? It needs approval because: ${reason}`,
    JSON.stringify({ kind, target, tool, arguments: args, diff }),
    task ? `Its task, in its assigner's words: ${JSON.stringify(clip(task.text, 4000))}` : '',
    usersWords(team),
    agent !== LEADER && findAgent(team.state, agent) ? usersWords(team, agent) : '',
  ];
  startReview(team, { purpose: 'approval', subject: approval, since: team.state.seq }, brief, false);
}

/** Ends a review, and its reviewer with it. */
export function closeReview(team: Team, { reviewer, purpose, subject }: Review, verdict: Verdict): void {
  const agent = findAgent(team.state, reviewer);
  team.record({ type: 'review.finished', agent: LEADER, reviewer, role: `${purpose}-reviewer`, subject, ...verdict });
  if (!agent) return;
  for (const task of owedBy(team.state, reviewer, 'task'))
    reply(team, task, 'result', verdict.reason, { urgency: 'quiet' });
  if (agent.inTurn) stopAgent(team, agent, 'The review is over.');
  dismiss(team, agent);
}

/** An agent's unread mail from one sender, without what its input gates have yet to pass. */
export function unreadFrom(team: Team, sender: string, agent = LEADER): Mail[] {
  const isGuarded = isScreened(team, agent);
  const { inbox = [] } = findAgent(team.state, agent) ?? {};
  return inbox.filter(({ from, screened }) => from === sender && (screened || !isGuarded));
}

/** What the user has said to an agent, as evidence of what they want. No message is cut, since any line may be a rule. */
export function usersWords(team: Team, agent = LEADER): string {
  const { state, projections } = team;
  const { userMail } = projections.contexts.of(agent);
  // A workflow's first stage begins before the leader has read what it is for.
  const latest = latestWithin([...userMail, ...unreadFrom(team, USER, agent)], USERS_WORDS_LENGTH);
  const request = agent === LEADER && state.workflow?.status === 'running' && state.workflow.request;
  const words = request && !latest.some(({ message }) => message === request.message) ? [request, ...latest] : latest;
  if (words.length === 0) return '';
  return `The user's messages to ${agent}, oldest first:\n${words.map(({ text }) => `- ${JSON.stringify(text)}`).join('\n')}`;
}

/** The members' results from epoch `since` on. They are claims, and the reviewer is told so. */
export function membersResults(team: Team, since: number): string {
  const recent = team.state.tasks.filter(({ closedSeq = 0 }) => closedSeq >= since).slice(-20);
  const results = recent.map(({ task, owner, title, state, result }) => {
    const text = team.projections.contexts.results.get(task)?.text ?? result ?? '';
    const report = `- ${task} (${owner}, ${state}) ${JSON.stringify(title)}: ${JSON.stringify(clip(text, EVIDENCE_LENGTH))}`;
    const check = describeCheck(team.state, task);
    return check ? `${report}\n  From Muster: ${JSON.stringify(check)}` : report;
  });
  return results.length > 0 ? `What members reported:\n${results.join('\n')}` : '';
}
