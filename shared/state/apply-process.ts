import type { EventOf, TeamEvent } from '../protocol/events.ts';
import { LEADER, OUTSIDE, USER } from '../protocol/names.ts';
import type { Mail } from '../protocol/records.ts';
import { headline } from '../util/text.ts';
import type { Task } from './process-state.ts';
import { findAgent } from './team-queries.ts';
import type { TeamState } from './team-state.ts';

const TASKS_KEPT = 2000;

/** The part of `applyEvent` that keeps the board, the workflow, the goal and the reviews. It sees each event first. */
export function applyProcessEvent(state: TeamState, event: TeamEvent): void {
  const run = state.workflow;
  switch (event.type) {
    case 'message.queued':
      if (event.from === USER) state.held = false;
      if (event.task) trackTask(state, event, event.task);
      if (run && event.stage) run.awaits = event.message;
      if (run?.awaits && event.replyTo === run.awaits)
        run.reply = {
          from: event.from,
          text: event.kind === 'result' || event.kind === 'answer' ? withRemarks(event) : undefined,
        };
      return;
    case 'message.delivered': {
      const mail = findAgent(state, event.agent)?.inbox.find(({ message }) => message === event.message);
      const task = mail?.kind === 'task' ? findTask(state, mail.task) : undefined;
      if (task?.state === 'pending') task.state = 'working';
      if (run && mail?.from === USER && mail.to === LEADER) run.request ??= { message: mail.message, text: mail.text };
      if (run && mail?.from === OUTSIDE && mail.to === LEADER) run.data ??= mail.text;
      return;
    }
    case 'check.changed':
      replaceCheck(state, event);
      return;
    case 'check.finished': {
      const task = findTask(state, event.task);
      if (task) task.checks = { failed: (task.checks?.failed ?? 0) + (event.pass ? 0 : 1), passed: event.pass };
      return;
    }
    case 'agent.stopped':
      state.held ||= event.agent === LEADER;
      return;
    case 'round.started':
      // Attempts at a busy provider count as one call.
      if (run && event.agent === LEADER && !event.summary && !state.agents[0]?.busyAttempts) run.rounds++;
      return;
    case 'conversation.resumed':
      if (run) run.rounds = 0;
      return;
    case 'workflow.started':
      state.workflow = {
        definition: event.workflow,
        status: 'running',
        visited: [],
        rounds: 0,
        rejects: [],
        reports: [],
        since: state.seq,
      };
      state.epoch = state.seq;
      return;
    case 'workflow.state':
      if (!run) return;
      Object.assign(run, { node: event.node, status: event.status, rounds: 0, awaits: undefined, reply: undefined });
      if (!run.visited.includes(event.node)) run.visited.push(event.node);
      return;
    case 'stage.reported':
      if (run)
        run.reports = [
          ...run.reports.filter(({ node }) => node !== event.node),
          { node: event.node, summary: event.summary, member: run.reply?.from, passed: false },
        ];
      return;
    case 'stage.judged': {
      if (!run) return;
      const count = run.rejects.find(({ node }) => node === event.node)?.count ?? 0;
      run.rejects = [
        ...run.rejects.filter(({ node }) => node !== event.node),
        { node: event.node, count: event.pass ? 0 : count + 1 },
      ];
      if (!event.pass) return;
      for (const report of run.reports) report.passed = true;
      run.since = run.reviewedAt ?? run.since;
      return;
    }
    case 'goal.state':
      if (event.status === 'active') state.epoch = state.seq;
      state.goal = { text: event.text, status: event.status, since: state.epoch };
      return;
    case 'review.started':
      if (run && event.purpose === 'workflow') run.reviewedAt = state.epoch = state.seq;
      state.reviews.push({
        reviewer: event.reviewer,
        purpose: event.purpose,
        subject: event.subject,
        since: event.since,
      });
      return;
    case 'review.finished':
      state.reviews = state.reviews.filter(({ reviewer }) => reviewer !== event.reviewer);
      return;
  }
}

function replaceCheck(state: TeamState, { task: id, command: check }: EventOf<'check.changed'>): void {
  const task = findTask(state, id);
  if (!task) return;
  Object.assign(task, { check, droppedCheck: check ? undefined : task.check, checks: undefined });
  const isTask = (mail: Mail): boolean => mail.kind === 'task' && mail.task === id;
  Object.assign(state.requests.find(isTask) ?? {}, { check });
  // Its owner has yet to read it, so its guardrails must see the new words.
  Object.assign(findAgent(state, task.owner)?.inbox.find(isTask) ?? {}, { check, screened: false });
}

/** The fields of mail that hold the server's words. */
export type Remarked = Pick<Mail, 'check' | 'remarks' | 'guidance'>;

/** What the server tells a model beside a task or a reply. */
export function remarksOf({ kind, check, remarks = [], guidance = [] }: Remarked & { kind: string }): string[] {
  if (!check) return [...remarks, ...guidance];
  const opening =
    kind === 'task' ? 'Your result is accepted only if this command then passes' : "The task's check passed";
  return [`${opening}: ${check}`, ...remarks, ...guidance];
}

/** All that a reply says, as one text. */
export const withRemarks = (reply: Pick<Mail, 'kind' | 'text'> & Remarked): string =>
  [reply.text, ...remarksOf(reply)].join('\n\n');

export function findTask({ tasks, counts }: TeamState, id = ''): Task | undefined {
  // Tasks are numbered in order, so the id gives the place on the board, unless a later task has been dropped from it.
  const likely = tasks[tasks.length - 1 - (counts.tasks - Number(id.slice(1)))];
  return likely?.task === id ? likely : tasks.findLast(({ task }) => task === id);
}

function trackTask(
  state: TeamState,
  { kind, from, to, text, after = [], check, usage, remarks }: Mail,
  id: string,
): void {
  const task = kind === 'task' ? undefined : findTask(state, id);
  if (task) {
    const blocked =
      task.state === 'pending' && task.after.some((earlier) => findTask(state, earlier)?.state !== 'done');
    const failure = blocked ? 'blocked' : 'failed';
    Object.assign(task, {
      state: kind === 'result' ? 'done' : failure,
      closedSeq: state.seq,
      result: headline(text, 200),
      remarks: remarks?.map((remark) => headline(remark, 200)),
      usage,
    });
  }
  if (kind !== 'task') return;
  state.tasks.push({
    task: id,
    seq: state.seq,
    from,
    owner: to,
    title: headline(text, 120),
    state: 'pending',
    after,
    check,
  });
  if (state.tasks.length <= TASKS_KEPT) return;
  const needed = (old: Task): boolean =>
    !old.closedSeq || after.includes(old.task) || state.requests.some((open) => open.after?.includes(old.task));
  const oldest = state.tasks.findIndex((old) => !needed(old));
  if (oldest >= 0) state.tasks.splice(oldest, 1);
}
