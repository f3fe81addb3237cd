import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parseWorkflow } from '../../../server/library/workflows/parse.ts';
import { createWorkflows } from '../../../server/library/workflows/workflows.ts';
import { Workflow } from '../../../shared/protocol/workflow.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { startMuster } from '../../support/muster.ts';
import { FLOW_PATH, NODES, workflowFile } from '../../team/process/support.ts';

const builtIn = fileURLToPath(new URL('../../../workflows', import.meta.url));
const described = (name, description) => workflowFile(NODES, `name: ${name}\ndescription: ${description}`);

test('defaults are filled in', () => {
  const { workflow, notices } = parseWorkflow(workflowFile(NODES.with(2, NODES[2].replace(', max_rejects: 2', ''))));
  expect(Workflow.parse(workflow)).toMatchObject({ reviewMode: 'active', maxStageRounds: 20, body: 'Mind the gap.' });
  expect(workflow.nodes[1]).toMatchObject({ kind: 'stage', name: 'draft', instructions: 'Cite commits' });
  expect(workflow.nodes[2]).toMatchObject({ rejectTo: 'draft', maxRejects: 3 });
  expect(notices).toEqual([]);
});

test('a file reads the same as people save and spell it', () => {
  const clean = workflowFile(NODES);
  const typed = `\uFEFF${clean.replace('reject_to', 'rejectTo').replace('kind: review', 'Kind: Review').replaceAll('\n', ' \r\n')}`;
  expect(parseWorkflow(typed)).toEqual(parseWorkflow(clean));
});

test.each([
  [NODES.with(1, 'id: draft, goal: Write, next: chek'), 'draft', 'next is "chek", which is no node'],
  [NODES.with(1, 'id: draft, next: check'), 'draft', 'goal is missing'],
  [NODES.with(1, 'id: draft, kind: stag, goal: Write, next: check'), 'draft', 'kind must be one of'],
  [NODES.with(1, 'id: draft, goal: Write, then cite, next: check'), 'draft', 'commas in quotes'],
  [NODES.with(1, 'goal: Write, next: check'), undefined, 'node 2: id is missing'],
  [NODES.with(2, NODES[2].replace(': 2', ': 0')), 'check', 'max_rejects must be a whole number'],
  [NODES.with(2, NODES[2].replace('reject_to: draft', 'reject_to: check')), 'check', 'loop with no stage'],
  [NODES.with(3, 'id: route, kind: branch, next: []'), 'route', 'next must be a list'],
  [NODES.with(4, 'id: migrate, goal: Write, next: migrate'), 'migrate', 'no path leads from it to an end'],
  [[...NODES, 'id: other, kind: end'], 'other', 'no path leads from the start'],
  [[...NODES, 'id: done, kind: end'], 'done', 'the same id'],
  [[...NODES, 'id: again, kind: start, next: done'], 'again', 'only one start'],
  [NODES.slice(1), undefined, 'no node of kind start'],
  [NODES.with(5, 'id: done, goal: Rest, next: draft'), undefined, 'no node of kind end'],
])('a fault names its node and cause (%#)', (nodes, node, cause) => {
  const { workflow, faults } = parseWorkflow(workflowFile(nodes));
  expect(workflow).toBeUndefined();
  expect(faults).toEqual([{ node, message: expect.stringContaining(cause) }]);
  expect(faults[0].message).toContain(node ?? '');
});

test('what is ignored or never runs is a notice', () => {
  const { notices } = parseWorkflow(workflowFile([...NODES, 'id: spare, goal: Rest, instruction: Sit, next: done']));
  expect(notices).toEqual([expect.stringContaining('instruction is not a field'), expect.stringContaining('"spare"')]);
});

test('the workspace shadows the user, who shadows the built-in ones, and a broken copy is not passed over', () => {
  const user = tempFolder({
    'a/WORKFLOW.md': described('flow', 'user'),
    'b/WORKFLOW.md': described('research-report', 'stray'),
    'research-report/WORKFLOW.md': described('research-report', 'user'),
  });
  const workspace = tempFolder({ [FLOW_PATH]: described('Flow', 'workspace') });
  const workflows = createWorkflows({ builtIn, user, trusted: [] }, () => true);
  expect(workflows.require(workspace, 'flow').description).toBe('workspace');
  expect(workflows.require(workspace, 'Research Report').description).toBe('user');
  expect(workflows.list(workspace).refused).toMatchObject([{ file: join(user, 'b/WORKFLOW.md') }]);
  writeFiles(workspace, { [FLOW_PATH]: workflowFile(NODES.slice(1)) });
  expect(() => workflows.require(workspace, 'flow')).toThrow(
    /WORKFLOW.md cannot be used: there is no node of kind start/,
  );
  expect(() => workflows.check(workflowFile(NODES, 'name: leave'), workspace)).toThrow('cannot be "leave"');
});

test('the routes list the graphs and refusals, and parse unsaved text', async () => {
  const muster = await startMuster({ files: { [FLOW_PATH]: 'No header' } });
  const { workflows, refused } = await (await muster.api(`/workflows?workspace=${muster.workspace}`)).json();
  expect(workflows.map(({ name }) => name)).toEqual([
    'bug-fix-triage',
    'code-review-pipeline',
    'feature-development',
    'research-report',
  ]);
  expect(refused).toEqual([
    { file: join(muster.workspace, FLOW_PATH), reason: expect.stringContaining('front matter') },
  ]);

  const parse = async (text) =>
    (await muster.api('/workflows/parse', { method: 'POST', body: JSON.stringify({ text }) })).json();
  for (const { file, ...workflow } of workflows)
    expect(await parse(readFileSync(file, 'utf8'))).toEqual({ workflow, faults: [], notices: [] });
  expect((await parse(workflowFile(NODES.slice(0, 5)))).faults).toContainEqual({
    node: 'migrate',
    message: expect.any(String),
  });
});
