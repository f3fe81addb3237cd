import type { CommandOf, ReplyTo } from '../../shared/commands.ts';
import { USER } from '../../shared/names.ts';
import { Refusal } from '../../shared/refusal.ts';
import { owedBy } from '../../shared/team-queries.ts';
import { TeamPart } from '../../shared/team-state.ts';
import type { Checkpoints } from './ports.ts';
import type { Projections } from './projections.ts';
import { closeLooseEnds } from './recovery.ts';
import { parseEntry, projectAt, readEntries, readPages } from './replay.ts';
import { stopTeam } from './steering.ts';
import { abortWork } from './stop.ts';
import type { Team } from './team.ts';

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
    if (state.state !== 'idle') stopTeam(team, 'The conversation is being rewound.');
    for (const agent of state.agents) abortWork(team, agent);
  });
  while (team.runs.size + team.errands.size > 0) await new Promise((resolve) => setTimeout(resolve, 20));
  await journal.committed();

  const past = await projectAt(world.store, conversation, state.rewinds, seq - 1);
  const limits = await whatStays(team, past, seq);
  const report = await checkpoints.rewind({
    conversation,
    project: state.workspace,
    // A rewind's own changes are under the seq that it expected to get, and a timer or a crash may have come between.
    from: event.type === 'conversation.rewound' ? past.state.epoch + 1 : seq,
    epoch: state.seq + 1,
    overwrite,
  });
  team.decide(() => {
    team.projections.adopt(past);
    team.record({
      type: 'conversation.rewound',
      to: seq - 1,
      team: TeamPart.parse(past.state),
      files: report.restored,
      person,
    });
    team.equipment.clear();
    closeLooseEnds(team);
    if (hasUnfinishedWork(team.projections))
      stopTeam(team, 'The conversation was rewound to a moment when the team was at work.');
  });
  await journal.committed();
  return { ...report, unrestorable: [...report.unrestorable, ...limits] };
}

/** What the checkpoints of this conversation's workspace know nothing of. */
async function whatStays({ state, journal, world }: Team, past: Projections, seq: number): Promise<string[]> {
  const stays = past.state.agents
    .filter(({ checkout, name }) => checkout && owedBy(past.state, name, 'task').length > 0)
    .map(({ name }) => `The isolated checkout of ${name} does not go back.`);
  for await (const page of readPages(world.store, journal.conversation, seq, state.seq))
    if (page.some((entry) => parseEntry(entry).event.type === 'conversation.copied'))
      return [...stays, 'What changed before this conversation was forked or imported stays as it is.'];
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
