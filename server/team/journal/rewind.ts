import type { CommandOf, ReplyTo } from '../../../shared/protocol/commands.ts';
import type { EventOf } from '../../../shared/protocol/events.ts';
import { USER } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { owedBy } from '../../../shared/state/team-queries.ts';
import { TeamPart, type TeamState } from '../../../shared/state/team-state.ts';
import { stopTeam } from '../loop/steering.ts';
import { abortWork } from '../loop/stop.ts';
import type { Checkpoints } from '../ports.ts';
import type { Team } from '../team.ts';
import type { Projections } from './projections.ts';
import { closeFailedRewind, closeLooseEnds } from './recovery.ts';
import { projectAt, readEntries } from './replay.ts';

/** Takes files and agents back together. The caller keeps every other command out meanwhile. */
export async function rewind(
  team: Team,
  checkpoints: Checkpoints,
  { seq, overwrite = [] }: CommandOf<'rewind'>,
  person?: string,
): Promise<ReplyTo<'rewind'>> {
  const { state, journal, world } = team;
  const { conversation } = journal;
  await journal.committed();
  const [entry] = await readEntries(world.store, conversation, Math.max(seq - 1, 0), seq);
  const event = entry?.event;
  if (event?.type !== 'conversation.rewound' && !(event?.type === 'message.queued' && event.from === USER))
    throw new Refusal('invalid', `Event ${seq} is neither a message of yours nor a rewind.`);

  // A command that still ran could change files again behind the rewind.
  team.decide(() => {
    if (state.state !== 'idle') stopTeam(team, 'The conversation is being rewound.', { rewinding: true });
    for (const agent of state.agents) abortWork(team, agent);
  });
  while (team.runs.size + team.agentJobs.size > 0) await new Promise((resolve) => setTimeout(resolve, 20));
  await journal.committed();

  try {
    const past = await projectAt(world.store, conversation, state.rewinds, seq - 1);
    const report = await checkpoints.rewind({
      conversation,
      state,
      // A rewind's own changes are under the seq that it expected to get, and a timer may have come between.
      from: event.type === 'conversation.rewound' ? past.state.epoch + 1 : seq,
      epoch: state.seq + 1,
      overwrite,
      commit: ({ restored }) => goBack(team, past, { to: seq - 1, files: restored, person }),
    });
    return { ...report, unrestorable: [...report.unrestorable, ...whatStays(state, past.state, seq)] };
  } catch (error) {
    team.decide(() => closeFailedRewind(team));
    throw error;
  }
}

/** Takes the agents back, and resolves once that is stored. */
async function goBack(
  team: Team,
  past: Projections,
  fields: Pick<EventOf<'conversation.rewound'>, 'to' | 'files' | 'person'>,
): Promise<void> {
  const isRecorded = team.decide(() => {
    team.projections.adopt(past);
    team.record({ type: 'conversation.rewound', ...fields, team: TeamPart.parse(past.state), title: past.state.title });
    team.equipment.clear();
    closeLooseEnds(team, 'rewind');
    if (hasUnfinishedWork(team.projections))
      stopTeam(team, 'The conversation was rewound to a moment when the team was at work.');
    return true;
  });
  await team.journal.committed();
  if (!isRecorded) throw new Refusal('conflict', 'The conversation was closed meanwhile, so nothing was rewound.');
}

/** What a rewind to `seq` leaves, although the workspace's checkpoints know nothing of it. `past` is the state then. */
export function whatStays({ copiedAt = 0 }: TeamState, past: TeamState, seq: number): string[] {
  const stays = past.agents
    .filter(({ checkout, name }) => checkout && owedBy(past, name, 'task').length > 0)
    .map(({ name }) => `The isolated checkout of ${name} does not go back.`);
  if (seq < copiedAt) stays.push('What changed before this conversation was forked or imported stays as it is.');
  return stays;
}

/** Whether a team would move on by itself. One that was put back in another time or place must wait for the user. */
export const hasUnfinishedWork = ({ state, contexts }: Projections): boolean =>
  (state.supervision === 'every-round' && contexts.progress.callsForReview) ||
  (state.workflow?.status === 'running' && state.workflow.node !== undefined) ||
  state.goal?.status === 'active' ||
  state.agents.some(
    ({ inTurn, offer, calls, jobs, inbox }) =>
      inTurn ||
      offer ||
      calls.length > 0 ||
      jobs.some((job) => job.awaited) ||
      inbox.some((mail) => mail.urgency !== 'quiet'),
  );
