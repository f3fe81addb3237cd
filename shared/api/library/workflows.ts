// A workspace's workflows as graphs. Their files are saved through the same editor as roles and skills.
import { z } from 'zod';
import { Workflow } from '../../protocol/workflow.ts';
import { RefusedFile, response } from '../response.ts';

export const WorkflowsQuery = z.object({
  workspace: z
    .string()
    .regex(/^([A-Za-z]:)?[\\/]/, 'must be an absolute path')
    .describe('An absolute path.'),
});

export const WorkflowList = response(() => ({
  workflows: z.array(Workflow.extend({ file: z.string() })),
  refused: z.array(RefusedFile),
  needsTrust: z
    .array(z.object({ name: z.string(), file: z.string() }))
    .describe('Those that would replace another workflow, and cannot start until the workspace is trusted.'),
}));
export type WorkflowList = z.infer<typeof WorkflowList>;

/** The text of a WORKFLOW.md, which need not be saved. */
export const WorkflowText = z.object({ text: z.string() });

const WorkflowFault = response(() => ({
  node: z.string().optional().describe('The id of the node at fault, if one is.'),
  message: z.string().describe('A sentence that stands alone: it names that node too.'),
}));
export type WorkflowFault = z.infer<typeof WorkflowFault>;

export const ParsedWorkflow = response(() => ({
  workflow: Workflow.optional().describe('It is there exactly when there are no `faults`.'),
  faults: z.array(WorkflowFault),
  notices: z.array(z.string()).describe('What is ignored or never runs, which does not stop it from being used.'),
}));
export type ParsedWorkflow = z.infer<typeof ParsedWorkflow>;
