import type { EventOf } from '../protocol/events.ts';
import { USER } from '../protocol/names.ts';
import type { Mail } from '../protocol/records.ts';
import { headline } from '../util/text.ts';
import { findTask } from './apply-process.ts';
import { findAgent } from './team-queries.ts';
import type { Agent, TeamState } from './team-state.ts';

type MailEvent =
  EventOf<`message.${'queued' | 'delivered' | 'screened' | 'filling' | 'filled' | 'edited' | 'withdrawn'}`>;

/** The part of `applyEvent` that keeps inboxes and open requests. It replaces each list that changes, for `oncePer`. */
export function applyMailEvent(state: TeamState, event: MailEvent): void {
  if (event.type === 'message.queued') {
    const { type, ...mail } = event;
    queue(state, mail);
    return;
  }
  const agent = findAgent(state, event.agent);
  const mail = agent?.inbox.find((pending) => pending.message === event.message);
  if (!agent || !mail) return;
  if (event.type === 'message.edited' || event.type === 'message.screened')
    Object.assign(mail, {
      text: event.text ?? mail.text,
      screened: event.type === 'message.screened',
      filled: undefined,
      callsBegun: undefined,
    });
  else if (event.type === 'message.filling') mail.callsBegun = event.call;
  else if (event.type === 'message.filled') {
    mail.filled = event.text;
    if (event.terms) agent.terms = event.terms;
    if (event.skill) agent.activated = [...new Set([...agent.activated, event.skill])];
  } else agent.inbox = agent.inbox.toSpliced(agent.inbox.indexOf(mail), 1);
  if (event.type === 'message.delivered') read(state, agent, mail);
}

export function renewAllowance(agent: Agent): void {
  agent.turns = agent.elapsed = agent.attempts = agent.returns = 0;
  agent.retryAt = agent.busyAttempts = undefined;
}

export function quieten(agent: Agent, matches: (mail: Mail) => boolean): void {
  for (const mail of agent.inbox) if (matches(mail)) mail.urgency = 'quiet';
  agent.inbox = [...agent.inbox];
}

function queue(state: TeamState, mail: Mail): void {
  state.counts.messages++;
  const recipient = findAgent(state, mail.to);
  if (recipient) recipient.inbox = [...recipient.inbox, { at: state.at, ...mail }];
  if (recipient && mail.allowance) recipient.hadLimitedTask = true;
  if (recipient && mail.skills) recipient.skills = [...new Set([...recipient.skills, ...mail.skills])];
  if (mail.from === USER) {
    if (recipient) state.title ||= headline(mail.text, 80);
    state.spentUnattended = 0;
  }
  if (recipient?.terms && (mail.kind === 'user' || mail.kind === 'task')) recipient.terms = undefined;
  if (mail.from === USER || mail.kind === 'task') state.epoch = state.seq;
  if (mail.kind === 'task' || mail.kind === 'question') state.requests = [...state.requests, { read: false, ...mail }];
  if (mail.kind === 'task') {
    if (mail.task) state.counts.tasks++;
    if (recipient) recipient.unfinished = [];
  }
  if (mail.call) {
    const call = findAgent(state, mail.from)?.calls.find((open) => open.call === mail.call);
    if (call) call.waitsFor = mail.message;
  }
  if (mail.job && recipient) recipient.jobs = recipient.jobs.filter((job) => job.call !== mail.job);
  if (mail.replyTo) close(state, mail);
}

function close(state: TeamState, reply: Mail): void {
  const request = state.requests.find((open) => open.message === reply.replyTo);
  state.requests = state.requests.filter((open) => open !== request);
  const asked = request && findAgent(state, request.to);
  if (!asked) return;
  if (reply.kind === 'result') {
    asked.offer = undefined;
    renewAllowance(asked);
  }
  // Closed before it was read: it stays in the inbox as history, but no longer calls for action.
  const unread = asked.inbox.find((pending) => pending.message === request.message);
  if (unread) quieten(asked, (mail) => mail === unread);
  // The user's message can reopen a failed task, unless a guardrail kept that task from the agent.
  if (reply.kind === 'failure' && (request.read || (unread && !request.after))) asked.unfinished.push(request);
}

function read(state: TeamState, agent: Agent, mail: Mail): void {
  // A plan is approved for one task, or for the first agent one turn that the user began.
  const newWork = mail.kind === 'task' || (mail.kind === 'user' && !agent.parent && !agent.inTurn);
  if (agent.plan && newWork) agent.plan = 'needed';
  agent.inTurn = true;
  agent.failure = undefined;
  if (mail.kind === 'user' || (mail.urgency === 'now' && mail.kind === 'note' && !agent.owesWord))
    agent.owesWord = mail.from;
  if (mail.kind === 'user') reopenTasks(state, agent);
  if (mail.from === USER || mail.kind === 'task') renewAllowance(agent);
  const request = state.requests.find((open) => open.message === mail.message);
  if (!request) return;
  Object.assign(request, { read: true, text: mail.text });
  state.requests = [...state.requests];
}

/** A result needs somewhere to go, so the tasks of whoever assigned these reopen too. */
function reopenTasks(state: TeamState, agent: Agent): void {
  for (const task of agent.unfinished.splice(0)) {
    agent.failure = undefined;
    state.requests = [...state.requests, { ...task, read: true }];
    Object.assign(findTask(state, task.task) ?? {}, { state: 'working', closedSeq: undefined });
    const assigner = findAgent(state, task.from);
    if (assigner) reopenTasks(state, assigner);
  }
}
