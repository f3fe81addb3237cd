import { sameName, USER } from '../protocol/names.ts';
import type { Approval } from '../protocol/records.ts';
import { oncePer } from '../util/once.ts';
import type { Agent, OpenCall, Request, TeamState } from './team-state.ts';

export const findAgent = (state: TeamState, name: string): Agent | undefined =>
  state.agents.find((agent) => agent.name === name);

/** A call of the agent's latest round that has no outcome yet. */
export const findCall = (state: TeamState, { agent, call }: { agent: string; call: string }): OpenCall | undefined =>
  findAgent(state, agent)?.calls.find((open) => open.call === call);

export const childrenOf = (state: TeamState, agent: Agent): Agent[] =>
  state.agents.filter((other) => other.parent === agent.name);

const NONE: readonly Request[] = [];

function groupBy(requests: readonly Request[], side: 'from' | 'to'): Map<string, Request[]> {
  const groups = new Map<string, Request[]>();
  for (const request of requests) {
    const group = groups.get(request[side]);
    if (group) group.push(request);
    else groups.set(request[side], [request]);
  }
  return groups;
}

// The open requests are replaced whenever they change, so a step of the agent loop costs the same however many there are.
const indexed = oncePer((requests: readonly Request[]) => {
  const ofKind = (wanted: Request['kind']): Request[] => requests.filter(({ kind }) => kind === wanted);
  return {
    task: groupBy(ofKind('task'), 'to'),
    question: groupBy(ofKind('question'), 'to'),
    made: groupBy(requests, 'from'),
  };
});

/** The open tasks or questions that `name` has to reply to. */
export const owedBy = (state: TeamState, name: string, kind: 'task' | 'question'): readonly Request[] =>
  indexed(state.requests)[kind].get(name) ?? NONE;

/** The open tasks and questions that `name` has put to others. */
export const owedTo = (state: TeamState, name: string): readonly Request[] =>
  indexed(state.requests).made.get(name) ?? NONE;

/** A member works on one task at a time. */
export const currentTask = (state: TeamState, name: string): Request | undefined =>
  owedBy(state, name, 'task').find(({ read }) => read);

/** The open questions that an agent has put to the user, oldest first. */
export const questionsFrom = (state: TeamState, name: string): Request[] =>
  owedBy(state, USER, 'question').filter(({ from }) => sameName(from, name.trim()));

/**
 * The question that a message answers if it names none: the only open one of its recipient. A message that is queued,
 * or goes to all, is never an answer.
 */
export function questionAnsweredBy(state: TeamState, to: string, when: 'now' | 'after'): Request | undefined {
  const questions = when === 'now' ? questionsFrom(state, to) : [];
  return questions.length === 1 ? questions[0] : undefined;
}

/** The approvals that a person has to decide. */
export const approvalsForUser = (state: TeamState): Approval[] => state.approvals.filter(({ review }) => !review);

/** Whom the agent waits on: those it asked or gave a task, and the user if an approval is pending. */
export function waitsOn(state: TeamState, agent: Agent): string[] {
  const names = owedTo(state, agent.name).map((request) => request.to);
  const earlier = new Set(owedBy(state, agent.name, 'task').flatMap(({ read, after }) => (!read && after) || []));
  if (earlier.size > 0) for (const { task = '', to } of state.requests) if (earlier.has(task)) names.push(to);
  if (approvalsForUser(state).some((approval) => approval.agent === agent.name)) names.push(USER);
  return [...new Set(names)];
}

function awaitsPerson(state: TeamState, agent: Agent): boolean {
  return waitsOn(state, agent).includes(USER) || childrenOf(state, agent).some((child) => awaitsPerson(state, child));
}

/** Whether time counts against the agent's `timeout`: not while it is queued, paused or waiting for a person. */
export const isOnTheClock = (state: TeamState, agent: Agent): boolean =>
  (agent.state === 'working' || agent.state === 'waiting') &&
  !state.paused &&
  !awaitsPerson(state, agent) &&
  !(agent.busyAttempts && !agent.round);

/** The agent's limits: its current task's where that sets them, otherwise its role's. */
export function allowanceOf(state: TeamState, agent: Agent): Agent['allowance'] {
  // This runs for every agent at every event, and most have never had a task with limits.
  const own = agent.hadLimitedTask ? currentTask(state, agent.name)?.allowance : undefined;
  if (!own) return agent.allowance;
  return { maxTurns: own.maxTurns ?? agent.allowance.maxTurns, timeout: own.timeout ?? agent.allowance.timeout };
}

/** Two actions with the same key are the same action, as far as an approval goes. */
export const keyOf = ({ kind, target }: { kind: string; target: string }): string => `${kind} ${target}`;
