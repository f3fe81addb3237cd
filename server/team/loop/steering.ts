// What a user can do to a team. Each runs as one decision, and refuses before it records anything.

import { hash } from 'node:crypto';
import type { Budget, Command, CommandOf } from '../../../shared/protocol/commands.ts';
import { LEADER, SYSTEM, sameName, USER } from '../../../shared/protocol/names.ts';
import type { Approval, Image, Mail } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { KILLED } from '../calls/runs.ts';
import { decisionOf } from '../decisions/decision.ts';
import { settle } from '../decisions/settle.ts';
import { reconsiderApprovals } from '../decisions/step.ts';
import { questionFor, urgencyOfAnswer } from '../mail/answers.ts';
import { answerCall } from '../mail/call-questions.ts';
import { notify, post, reply } from '../mail/mail.ts';
import { postOutsideData } from '../mail/outside-data.ts';
import { runSlashCommand } from '../process/slash.ts';
import type { SlashCommand } from '../slash-command.ts';
import type { Team } from '../team.ts';
import { requireModel } from './members.ts';
import { requireAgent } from './roster.ts';
import { abortWork, dismiss, stopAgent } from './stop.ts';

/** `person` is the name of whoever sent the command. */
type Fields<Type extends Command['type']> = Omit<CommandOf<Type>, 'type' | 'conversation' | 'id'> & { person?: string };

/** What had to be looked up for a message: where its files are, its images, and what its `/NAME` stands for. */
export interface LookedUp {
  attachments?: string[];
  images?: Image[];
  command?: SlashCommand | Refusal;
}

/** Returns the id of the message, or of the first when it goes to all. */
export function send(team: Team, id: string, fields: Fields<'send'>, found: LookedUp = {}): string {
  const { images, command } = found;
  const { text, to = LEADER, when = 'now', answers, attachments, data, person } = fields;
  const content = [
    to.toLowerCase(),
    when,
    text,
    attachments,
    ...(answers ? [answers] : []),
    ...(data ? [{ data }] : []),
  ];
  const digest = hash('sha256', JSON.stringify(content), 'base64url');
  const earlier = team.projections.sends.get(id);
  if (earlier?.digest === digest) return earlier.message;
  if (earlier) throw new Refusal('conflict', `The id "${id}" was already used for a different message.`);

  const { state } = team;
  const recipients = sameName(to, 'all') ? state.agents : [requireAgent(state, to)];
  const commandWords = sameName(to, LEADER) && !answers ? runSlashCommand(team, text) : undefined;
  const sent = { person, send: { id, digest } };
  // A command with nothing to say still leaves a message, by which a repeat of it is known.
  if (commandWords === '') return post(team, { from: USER, to: SYSTEM, kind: 'user', text, urgency: 'quiet', ...sent });

  const isCommand = commandWords !== undefined || (command && !(command instanceof Refusal));
  const question = isCommand ? undefined : questionFor(state, fields);
  // An answer may well be a word such as `/health`.
  if (command instanceof Refusal && !question) throw command;
  const more = { ...sent, skills: skillsNamedIn(team, text), attachments: found.attachments ?? attachments, images };
  if (data && question) throw new Refusal('invalid', 'An answer takes no data. Send it with "answers": null.');
  if (state.paused && !fields.keepPaused) resume(team, {}, person);
  if (question?.during) return answerCall(team, question, text, sent);
  if (question)
    return reply(team, question, 'answer', text, { ...more, urgency: urgencyOfAnswer(state, question, text) });
  const mail = { from: USER, kind: 'user', text: commandWords ?? text, urgency: when, ...more } as const;
  const [first = ''] = recipients.map(({ name }) => post(team, { ...mail, to: name }));
  if (data) for (const { name } of recipients) postOutsideData(team, name, data);
  return first;
}

/** `//name` brings a skill. Anything else that starts so, such as a comment in code, is only text. */
function skillsNamedIn({ world, state }: Team, text: string): string[] | undefined {
  const named = [...text.matchAll(/(?<!\S)\/\/([\p{L}\p{N}_-]{1,64})/gu)]
    .slice(0, 20)
    .flatMap(([, name = '']) => world.skillNamed(state.workspace, name) ?? []);
  return named.length > 0 ? named : undefined;
}

/** Changes a message that still waits for its recipient's turn to end, or withdraws it. */
export function revise(team: Team, message: string, text?: string, person?: string): void {
  const waiting = (mail: Mail): boolean => mail.message === message && mail.kind === 'user' && mail.urgency !== 'now';
  const agent = team.state.agents.find(({ inbox }) => inbox.some(waiting))?.name;
  if (!agent)
    throw new Refusal('not_found', `${message} is not a queued message of yours. It may already have been read.`);
  team.record(
    text === undefined
      ? { type: 'message.withdrawn', message, agent, person }
      : { type: 'message.edited', message, agent, text, person },
  );
}

export function stop(team: Team, { agent: name, dismiss: forGood, person }: Fields<'stop'>): void {
  if (name === undefined) {
    if (forGood) throw new Refusal('invalid', 'Name the member to dismiss.');
    stopTeam(team, 'You stopped the team.', { person });
    return;
  }
  const agent = requireAgent(team.state, name);
  if (forGood && agent.name === LEADER) throw new Refusal('invalid', 'The leader cannot be dismissed.');
  stopAgent(team, agent, `${forGood ? 'Dismissed' : 'Stopped'} by the user.`, false, person);
  if (forGood) dismiss(team, agent);
}

/** Tasks, questions and turns stay open, for `resume` to continue. */
export function stopTeam(team: Team, reason: string, more?: { person?: string; rewinding?: boolean }): void {
  for (const agent of team.state.agents) abortWork(team, agent);
  if (team.state.paused !== reason) team.record({ type: 'conversation.state', state: 'paused', reason, ...more });
}

export function resume(team: Team, { tokens, usd }: Budget = {}, person?: string): void {
  if (team.state.paused || tokens || usd)
    team.record({ type: 'conversation.resumed', budget: tokens, budgetUsd: usd, person });
}

/** With `lasting`, one that can be allowed for more than this once. */
export function requireApproval({ state }: Team, id: string, lasting: boolean): Approval {
  const pending = state.approvals.find(({ approval }) => approval === id);
  if (!pending) throw new Refusal('not_found', `The approval ${id} is not pending. It may already have been decided.`);
  if (lasting && pending.remember.length === 0) throw new Refusal('invalid', 'This can only be allowed once.');
  return pending;
}

export function decide(team: Team, { approval, allow, comment, remember, keep, person }: Fields<'decide'>): void {
  const pending = requireApproval(team, approval, allow && Boolean(remember || keep));
  // A refusal carries the comment itself. This mail must not interrupt, or it would cancel the call that was allowed.
  if (allow && comment)
    post(team, { from: USER, to: pending.agent, person, kind: 'user', text: comment, urgency: 'wake' });
  const verdict = { pass: allow, reason: comment ?? 'The user decided.' };
  settle(team, decisionOf(team.state, pending), verdict, { by: 'user', person, comment, remember });
  if (allow && (remember || keep)) reconsiderApprovals(team);
}

export function configure(team: Team, { permissions, forget, person }: Fields<'configure'>): void {
  team.record({ type: 'conversation.configured', permissions, forget, person });
  reconsiderApprovals(team);
}

export function switchModel(team: Team, { agent: name, model, thinking, everywhere, person }: Fields<'switch'>): void {
  const { state, world } = team;
  const named = requireAgent(state, name);
  requireModel(world.models(state), model);
  const left = team.modelOf(named).name;
  const moved = everywhere ? state.agents.filter((agent) => team.modelOf(agent).name === left) : [named];
  for (const agent of moved) team.record({ type: 'agent.switched', agent: agent.name, model, thinking, person });

  const newMembersWouldUseIt = world.models(state).choose([state.model], 'member').name === left;
  if (everywhere && model && newMembersWouldUseIt) team.record({ type: 'conversation.configured', model, person });
}

export function kill(team: Team, { call, person }: Fields<'kill'>): void {
  const run = team.runs.get(call);
  if (!run) throw new Refusal('not_found', `${call} is not running.`);
  if (!run.abort.signal.aborted) run.killedBy = person;
  run.abort.abort(KILLED);
}

export function decline(team: Team, { message, person }: Fields<'decline'>): void {
  const question = team.state.requests.find((request) => request.message === message && request.to === USER);
  if (!question) throw new Refusal('not_found', `${message} is not an open question to you.`);
  if (question.during) answerCall(team, question, undefined, { person });
  else
    notify(
      team,
      question.from,
      'No answer will come from the user. Go on without one if you can, and say what you assumed.',
      { replyTo: message, person },
    );
}
