import { findCall } from '../../../shared/state/team-queries.ts';
import { finishCall, finishJob, withdrawApproval } from '../calls/outcomes.ts';
import { finishRound } from '../loop/streams.ts';
import { withdrawQuestions } from '../mail/call-questions.ts';
import type { Team } from '../team.ts';

/** After a longer gap nobody expects the team to be spending, and the files may have moved on. */
const CONTINUE_WITHIN_MS = 10 * 60_000;
const MAX_FRUITLESS_RECOVERIES = 5;

/** Why a state can have work in flight when none is, and what then became of a background command. */
const CAUSES = {
  restart: ['Muster restarted', 'It was killed when Muster restarted'],
  reload: ['Muster reloaded the conversation', 'It was killed when Muster reloaded the conversation'],
  rewind: ['The conversation was rewound', 'It does not run since the conversation was rewound'],
  copy: [
    'The conversation was forked or imported',
    'It belongs to the conversation that this one was forked or imported from',
  ],
} as const;

/** The time for which no server held a conversation. */
export interface Absence {
  /** When a server last did. */
  lastAlive: number;
  /** That server let go of its own accord, so the conversation is not what stopped it. */
  handedOver?: boolean;
}

/** Closes what was in flight when a team was last in memory. Waits, mail and approvals are state, and need nothing. */
export function recover(team: Team, { lastAlive, handedOver }: Absence, startedAt: number): void {
  const { state } = team;
  // A copy ends with its `conversation.copied` and its state, until it is first loaded.
  if (state.copiedAt === state.seq - 1) {
    closeLooseEnds(team, 'copy');
    return;
  }
  closeFailedRewind(team);
  const active = state.state === 'working' || state.state === 'needs_user';
  const inFlight = state.agents.some(
    ({ round, calls, jobs }) =>
      round || jobs.length > 0 || calls.some((call) => call.startedAt !== undefined && !call.waitsFor),
  );
  if (!active && !inFlight && state.approvals.length === 0) return;
  const down = Date.now() - Math.max(state.at, lastAlive);
  // This server ran through it, as after a failed commit, or when it takes over from another.
  const reloaded = startedAt < state.at || undefined;
  team.record({ type: 'conversation.recovered', handedOver, reloaded });
  closeLooseEnds(team, reloaded ? 'reload' : 'restart');

  if (!active) return;
  if (down > CONTINUE_WITHIN_MS) team.pause('Muster was not running for over ten minutes, so the team waits for you.');
  else if (team.projections.guards.fruitlessRecoveries > MAX_FRUITLESS_RECOVERIES)
    team.pause(
      `Muster stopped ${MAX_FRUITLESS_RECOVERIES} times in a row while it tried to continue this conversation, so it was set aside.`,
    );
}

/** A rewind that is cut short puts the files back, but the team that it stopped stays paused. */
export function closeFailedRewind(team: Team): void {
  if (team.state.paused && team.state.rewinding) team.pause('A rewind could not be finished, so nothing was rewound.');
}

/** Gives an outcome to each round, call and command that the state has in flight, when none really is. */
export function closeLooseEnds(team: Team, cause: keyof typeof CAUSES): void {
  const { state } = team;
  const [happening, fateOfJob] = CAUSES[cause];
  // An approval is dropped if what waited on it was only in memory.
  for (const approval of state.approvals) {
    const call = findCall(state, { agent: approval.agent, call: approval.call ?? '' });
    const waitsInJournal = approval.verdictOn || (call && call.startedAt === undefined);
    if (!waitsInJournal) withdrawApproval(team, approval);
  }
  withdrawQuestions(team);
  for (const agent of state.agents) {
    if (agent.round) finishRound(team, agent, { discarded: true });
    for (const call of agent.calls) {
      if (call.startedAt === undefined || call.waitsFor) continue;
      const doubt = 'It may have had all, some or none of its effect, so check before you repeat it.';
      if (call.harmless)
        finishCall(team, agent.name, call, 'interrupted', `${happening} before this finished. Call it again.`);
      else finishCall(team, agent.name, call, 'unknown', `${happening} during this call. ${doubt}`);
    }
    for (const job of agent.jobs) finishJob(team, agent, job, `${fateOfJob}, and its outcome is unknown.`, true);
  }
}
