// Merges a branch's files into the user's folder, as an isolated member's are. It commits nothing there.
import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import type { Applied, ApplyRequest } from '../../../shared/api/changes.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { whyNotRewind } from '../../../shared/protocol/rights.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import type { Checkout } from '../../workspace/checkouts/checkout.ts';
import { droppedPackages } from '../../workspace/checkouts/leftovers.ts';
import {
  isClean,
  type MergePlan,
  markConflicts,
  markedBy,
  moveBase,
  planMerge,
  protectedAmong,
  writeMerge,
} from '../../workspace/checkouts/merge.ts';
import { workIn } from '../../workspace/checkouts/work.ts';
import { createCheckpoints } from '../../workspace/checkpoints/checkpoints.ts';
import { nameOf, nameSome } from '../../workspace/files/paths.ts';
import { protectedPaths } from '../../workspace/permissions/protected.ts';
import { aloneIn, type Job } from './job.ts';

const MAX_PROBLEMS = 50;

async function mergeIfClean({ host, conversation, state }: Job, checkout: Checkout) {
  const project = state.workspace;
  const { changed, ignored, kept } = await workIn(checkout);
  const paths = [...changed.keys()];
  const refused = protectedAmong(project, paths, await protectedPaths({ project, workspace: project }, host));
  const { result: plan, note } = await host
    .use(createCheckpoints)
    .record(project, { conversation, epoch: state.epoch }, paths, (begin) =>
      host.use(openApprovedContent).guard(project, async () => {
        const plan = await planMerge(checkout, project, changed);
        plan.problems.push(...refused.map((path) => `${nameOf(path)}: it is protected, so no merge changes it.`));
        if (isClean(plan)) await writeMerge(checkout, project, plan, begin);
        return plan;
      }),
    );
  if (!isClean(plan)) return { plan, notes: [] };

  // The team may go on, and the next merge must bring only what is new.
  await moveBase(checkout, plan.ours);
  const left = kept.length > 0 ? [`Ignored or too large, so only in ${checkout.tree}: ${nameSome(kept)}.`] : [];
  return { plan, notes: [...(note ? [note] : []), ...droppedPackages(checkout, ignored), ...left] };
}

async function handToTeam({ host, conversation, state, person }: Job, checkout: Checkout, plan: MergePlan) {
  const marked = await host
    .use(createCheckpoints)
    .record(checkout.workspace, { conversation, epoch: state.epoch }, markedBy(plan), () =>
      markConflicts(checkout, plan),
    );
  const list = [...plan.problems, ...marked].slice(0, MAX_PROBLEMS).map((sentence) => `- ${sentence}`);
  const text = `This branch cannot be applied to the project yet. Settle this, and keep what both sides meant:\n\n${list.join('\n')}`;
  await host.perform({ type: 'send', id: randomUUID(), conversation, text, when: 'after' }, person);
}

/** A conflict changes nothing on either side, unless it is handed over. */
export function apply(job: Job, { handOver }: z.infer<typeof ApplyRequest>): Promise<Applied> {
  const { checkout, person, state } = job;
  if (!checkout)
    throw new Refusal('conflict', 'This team works in the workspace itself, so there is nothing to apply.');
  const why = whyNotRewind(person, state);
  if (why) throw new Refusal('forbidden', why);
  return aloneIn(job, async () => {
    const { plan, notes } = await mergeIfClean(job, checkout);
    if (handOver && !isClean(plan)) await handToTeam(job, checkout, plan);
    return {
      written: isClean(plan) ? [...plan.writes.keys()].map(nameOf) : [],
      conflicts: [...plan.conflicts.keys()].map(nameOf),
      problems: plan.problems.slice(0, MAX_PROBLEMS),
      notes,
    };
  });
}
