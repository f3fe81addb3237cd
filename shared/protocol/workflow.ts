import { z } from 'zod';

const node = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({
    kind: z.literal(kind),
    id: z.string(),
    name: z.string(),
    position: z.object({ x: z.number(), y: z.number() }).optional(),
    ...shape,
  });
const next = z.string();

const WorkflowNode = z.discriminatedUnion('kind', [
  node('start', { next }),
  /** With `role`, a new member of that role runs it, and its result is the stage's report. */
  node('stage', { goal: z.string(), instructions: z.string(), role: z.string().optional(), next }),
  node('review', { prompt: z.string(), next, rejectTo: z.string(), maxRejects: z.number() }),
  node('branch', { routes: z.array(z.object({ target: z.string(), condition: z.string() })) }),
  node('end', {}),
]);
export type WorkflowNode = z.infer<typeof WorkflowNode>;

/** A WORKFLOW.md once read and checked, with its defaults filled in. Every edge leads to a node. */
export const Workflow = z.object({
  name: z.string(),
  description: z.string(),
  /** Shown when it starts. */
  body: z.string(),
  /** `active` lets the reviewer run commands that change nothing. */
  reviewMode: z.enum(['active', 'readonly']),
  maxStageRounds: z.number(),
  endConditions: z.array(z.string()),
  nodes: z.array(WorkflowNode),
});
export type Workflow = z.infer<typeof Workflow>;

export const WorkflowStatus = z.enum(['running', 'done', 'failed', 'left']);
