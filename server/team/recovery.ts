import { findAgent } from '../../shared/team-queries.ts';
import { finishCall, finishJob, withdrawApprovals } from './outcomes.ts';
import { reviewBehind } from './process/verdicts.ts';
import { finishRound } from './streams.ts';
import type { Team } from './team.ts';

/** After a longer gap nobody expects the team to be spending, and the files may have moved on. */
const CONTINUE_WITHIN_MS = 10 * 60_000;
const MAX_FRUITLESS_RECOVERIES = 5;

/** The time for which no server held a conversation. */
export interface Absence {
  /** When a server last did. */
  lastAlive: number;
  /** That server let go of its own accord, so the conversation is not what stopped it. */
  handedOver?: boolean;
}

/** Closes what was in flight when a team was last in memory. Waits, mail and approvals are state, and need nothing. */
export function recover(team: Team, { lastAlive, handedOver }: Absence): void {
  const { state } = team;
  const active = state.state === 'working' || state.state === 'needs_user';
  const inFlight = state.agents.some(
    ({ round, calls, jobs }) =>
      round || jobs.length > 0 || calls.some((call) => call.startedAt !== undefined && !call.waitsFor),
  );
  if (!active && !inFlight && state.approvals.length === 0) return;
  const down = Date.now() - Math.max(state.at, lastAlive);
  team.record({ type: 'conversation.recovered', handedOver });

  closeLooseEnds(team);

  if (!active) return;
  if (down > CONTINUE_WITHIN_MS) team.pause('Muster was not running for over ten minutes, so the team waits for you.');
  else if (team.projections.guards.fruitlessRecoveries > MAX_FRUITLESS_RECOVERIES)
    team.pause(
      `Muster stopped ${MAX_FRUITLESS_RECOVERIES} times in a row while it tried to continue this conversation, so it was set aside.`,
    );
}

/** Gives an outcome to each round, call and command that the state has in flight, when none really is. */
export function closeLooseEnds(team: Team): void {
  const { state } = team;
  // An approval is dropped if what waited on it was only in memory.
  for (const approval of state.approvals) {
    const unstarted = findAgent(state, approval.agent)?.calls.some(
      ({ call, startedAt }) => call === approval.call && startedAt === undefined,
    );
    if (!unstarted && !reviewBehind(approval)) withdrawApprovals(team, approval.call);
  }
  for (const agent of state.agents) {
    if (agent.round) finishRound(team, agent, { discarded: true });
    for (const call of agent.calls) {
      if (call.startedAt === undefined || call.waitsFor) continue;
      if (call.harmless)
        finishCall(team, agent.name, call, 'interrupted', 'Muster restarted before this finished. Call it again.');
      else
        finishCall(
          team,
          agent.name,
          call,
          'unknown',
          'Muster restarted during this call. It may have had all, some or none of its effect, so check before you repeat it.',
        );
    }
    for (const job of agent.jobs) {
      finishJob(team, agent, job, 'It was killed when Muster restarted, and its outcome is unknown.', true);
    }
  }
}
