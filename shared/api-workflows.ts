// A workspace's workflows as graphs. Their files are saved through the same editor as roles and skills.
import { z } from 'zod';
import type { Workflow } from './workflow.ts';

/** `GET /api/workflows?workspace=DIR` (required, absolute): those in effect, and the files that could not be read. */
export interface WorkflowList {
  workflows: (Workflow & { file: string })[];
  refused: { file: string; reason: string }[];
}

/** The body of `POST /api/workflows/parse`: the text of a WORKFLOW.md, which need not be saved. */
export const WorkflowText = z.object({ text: z.string() });

export interface WorkflowFault {
  /** The id of the node at fault, if one is. */
  node?: string;
  /** A sentence that stands alone: it names that node too. */
  message: string;
}

/** The reply to `POST /api/workflows/parse`. It has a `workflow` exactly when it has no `faults`. */
export interface ParsedWorkflow {
  workflow?: Workflow;
  faults: WorkflowFault[];
  /** What is ignored or never runs, which does not stop it from being used. */
  notices: string[];
}
