// The part of a team's state by which the server holds it to a process: its board, workflow, goal and reviews.
import { z } from 'zod';
import { Usage } from '../protocol/records.ts';
import { Workflow, WorkflowStatus } from '../protocol/workflow.ts';

export const Task = z.object({
  task: z.string(),
  /** The event that assigned it, and the one that closed it. */
  seq: z.number(),
  closedSeq: z.number().optional(),
  from: z.string(),
  owner: z.string(),
  title: z.string(),
  /** `pending` has not been started. `blocked` never will be, because a task that it came after failed. */
  state: z.enum(['pending', 'working', 'done', 'failed', 'blocked']),
  after: z.array(z.string()),
  check: z.string().optional(),
  /** The check that it had until its assigner dropped it. */
  droppedCheck: z.string().optional(),
  /** How often its check has failed, and whether the latest run passed. Absent until it has run. */
  checks: z.object({ failed: z.number(), passed: z.boolean() }).optional(),
  /** The start of its result, or of why it failed. */
  result: z.string().optional(),
  /** The start of each of the server's remarks on that result. */
  remarks: z.array(z.string()).optional(),
  usage: Usage.optional(),
});
export type Task = z.infer<typeof Task>;

/** A reviewer at work. `subject` is the workflow's node or the approval that it judges. */
export const Review = z.object({
  reviewer: z.string(),
  purpose: z.enum(['workflow', 'goal', 'approval']),
  subject: z.string(),
  /** The epoch from which the team's changes are under review. */
  since: z.number(),
});
export type Review = z.infer<typeof Review>;

export const WorkflowRun = z.object({
  definition: Workflow,
  status: WorkflowStatus,
  /** Absent until there is something to work on. */
  node: z.string().optional(),
  /** The user's first message in this run, which later ones must not crowd out. */
  request: z.object({ message: z.string(), text: z.string() }).optional(),
  /** The outside data that came with it. */
  data: z.string().optional(),
  /** The nodes that it has entered, each once. */
  visited: z.array(z.string()),
  /** The leader's model calls in this node. */
  rounds: z.number(),
  /** The epoch at which the latest review began. */
  reviewedAt: z.number().optional(),
  /** Rejections in a row, by review node. */
  rejects: z.array(z.object({ node: z.string(), count: z.number() })),
  /** Each stage's latest report, oldest first, with the member who ran it, and whether a review has passed it. */
  reports: z.array(
    z.object({ node: z.string(), summary: z.string(), member: z.string().optional(), passed: z.boolean() }),
  ),
  /** The epoch at which the work that no review has passed began. */
  since: z.number(),
  /** The task or question that this node waits on, and its reply. No text means that none will come. */
  awaits: z.string().optional(),
  reply: z.object({ from: z.string(), text: z.string().optional() }).optional(),
});
export type WorkflowRun = z.infer<typeof WorkflowRun>;

export const GoalStatus = z.enum(['active', 'met', 'blocked', 'dropped']);

export const ProcessState = z.object({
  /** Every open task, and the latest closed ones. */
  tasks: z.array(Task),
  reviews: z.array(Review),
  workflow: WorkflowRun.optional(),
  goal: z.object({ text: z.string(), status: GoalStatus, since: z.number() }).optional(),
  /** The user stopped the leader, so nothing prods it until they write again. */
  held: z.boolean(),
});
