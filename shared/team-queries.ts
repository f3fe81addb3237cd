import { USER } from './names.ts';
import type { Approval } from './records.ts';
import type { Agent, Request, TeamState } from './team-state.ts';

export const findAgent = (state: TeamState, name: string): Agent | undefined =>
  state.agents.find((agent) => agent.name === name);

export const childrenOf = (state: TeamState, agent: Agent): Agent[] =>
  state.agents.filter((other) => other.parent === agent.name);

/** The open tasks or questions that `name` has to reply to. */
export const owedBy = (state: TeamState, name: string, kind: 'task' | 'question'): Request[] =>
  state.requests.filter((request) => request.to === name && request.kind === kind);

/** A member works on one task at a time. */
export const currentTask = (state: TeamState, name: string): Request | undefined =>
  state.requests.find(({ to, kind, read }) => to === name && kind === 'task' && read);

/** The approvals that a person has to decide. */
export const approvalsForUser = (state: TeamState): Approval[] => state.approvals.filter(({ review }) => !review);

/** Whom the agent waits on: those it asked or gave a task, and the user if an approval is pending. */
export function waitsOn(state: TeamState, agent: Agent): string[] {
  const names = state.requests.filter((request) => request.from === agent.name).map((request) => request.to);
  const earlier = new Set(state.requests.flatMap(({ to, read, after }) => (to === agent.name && !read && after) || []));
  for (const { task = '', to } of state.requests) if (earlier.has(task)) names.push(to);
  if (approvalsForUser(state).some((approval) => approval.agent === agent.name)) names.push(USER);
  return [...new Set(names)];
}

function awaitsPerson(state: TeamState, agent: Agent): boolean {
  return waitsOn(state, agent).includes(USER) || childrenOf(state, agent).some((child) => awaitsPerson(state, child));
}

/** Whether time counts against the agent's `timeout`: not while it is queued, paused or waiting for a person. */
export const isOnTheClock = (state: TeamState, agent: Agent): boolean =>
  (agent.state === 'working' || agent.state === 'waiting') && !state.paused && !awaitsPerson(state, agent);

/** The agent's limits: its current task's where that sets them, otherwise its role's. */
export function allowanceOf(state: TeamState, agent: Agent): Agent['allowance'] {
  // This runs for every agent at every event, and most have never had a task with limits.
  const own = agent.hadLimitedTask ? currentTask(state, agent.name)?.allowance : undefined;
  if (!own) return agent.allowance;
  return { maxTurns: own.maxTurns ?? agent.allowance.maxTurns, timeout: own.timeout ?? agent.allowance.timeout };
}

/** What an action is the same as another by. */
export const keyOf = ({ kind, target }: { kind: string; target: string }): string => `${kind} ${target}`;
