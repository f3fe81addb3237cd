// Reads the text of a WORKFLOW.md into a graph, or into all that is wrong with it.
import { z } from 'zod';
import type { ParsedWorkflow, WorkflowFault } from '../../../shared/api/library/workflows.ts';
import type { WorkflowNode } from '../../../shared/protocol/workflow.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import { fold } from '../loader/fields.ts';
import { readDocument } from '../loader/header.ts';
import { checkGraph, faultAt } from './graph.ts';

const text = z.string().normalize().trim().min(1).describe('text');
const label = text.regex(/^\P{Cc}{1,100}$/u).describe('one line of at most 100 characters');
const lines = z.union([text.transform((line) => [line]), z.array(text)]).describe('text or a list of texts');
const prose = lines.transform((list) => list.join('\n')).describe('text');
const count = text
  .regex(/^[1-9]\d{0,5}$/)
  .transform(Number)
  .describe('a whole number from 1 to 999999');
const oneOf = <const Word extends string>(...words: Word[]) =>
  text
    .transform(fold)
    .pipe(z.enum(words))
    .describe(`one of ${words.join(', ')}`);
const coordinate = text.transform(Number).pipe(z.number());
const position = z.object({ x: coordinate, y: coordinate }).describe('{x, y} with two numbers');
const list = z.array(z.unknown()).min(1).describe('a list that is not empty');
const kinds = oneOf('start', 'stage', 'review', 'branch', 'end');
const routeList = z.union([label.transform((target) => [{ target }]), list]).describe('a list of {target, condition}');

interface Reporter {
  fault(cause: string): void;
  notice(cause: string): void;
}

/** The fields of one YAML map, however their names are spelt. A field that is wrong is noted, and reads as absent. */
function fieldsOf(map: unknown, { fault, notice }: Reporter) {
  const unread = new Map<string, [string, unknown]>();
  if (typeof map !== 'object' || !map || Array.isArray(map)) fault('it must be a map of the form "key: value"');
  else
    for (const [key, value] of Object.entries(map)) {
      if (unread.has(fold(key))) fault(`${key} is given twice`);
      unread.set(fold(key), [key, value]);
    }

  function read<Value>(key: string, schema: z.ZodType<Value>, isNeeded = false): Value | undefined {
    const [, value] = unread.get(fold(key)) ?? [];
    unread.delete(fold(key));
    const { data, error } = schema.safeParse(value);
    if (error && (value ?? '') !== '')
      fault(`${key} must be ${schema.description}, not ${clip(JSON.stringify(value), 120)}`);
    else if (error && isNeeded) fault(`${key} is missing`);
    return data;
  }
  return {
    read,
    need: <Value>(key: string, schema: z.ZodType<Value>) => read(key, schema, true),
    reportUnread(): void {
      for (const [key, value] of unread.values()) {
        // Between braces, YAML ends a text at its first comma and takes the rest for a key.
        if (value === null && /\s/.test(key))
          fault(`"${clip(key, 60)}" is no field: put a text that has commas in quotes`);
        else notice(`${clip(key, 60)} is not a field here, so it is ignored`);
      }
    },
  };
}

function readRoutes(given: unknown[], reporter: Reporter) {
  return given.map((route) => {
    const { read, need, reportUnread } = fieldsOf(typeof route === 'string' ? { target: route } : route, reporter);
    const result = { target: need('target', label) ?? '', condition: read('condition', prose) ?? '' };
    reportUnread();
    return result;
  });
}

function readNode(given: unknown, index: number, faults: WorkflowFault[], notices: string[]): WorkflowNode {
  let id: string | undefined;
  const at = (cause: string): WorkflowFault => (id ? faultAt(id, cause) : { message: `node ${index + 1}: ${cause}` });
  const reporter: Reporter = {
    fault: (cause) => faults.push(at(cause)),
    notice: (cause) => notices.push(at(cause).message),
  };
  const { read, need, reportUnread } = fieldsOf(given, reporter);
  id = need('id', label);
  const common = { id: id ?? '', name: read('name', label) ?? id ?? '', position: read('position', position) };
  const edge = (key: string): string => need(key, label) ?? '';

  const readers: { [Kind in WorkflowNode['kind']]: () => Extract<WorkflowNode, { kind: Kind }> } = {
    start: () => ({ kind: 'start', ...common, next: edge('next') }),
    stage: () => ({
      kind: 'stage',
      ...common,
      goal: need('goal', prose) ?? '',
      instructions: read('instructions', prose) ?? '',
      role: read('role', label),
      next: edge('next'),
    }),
    review: () => ({
      kind: 'review',
      ...common,
      prompt: need('prompt', prose) ?? '',
      next: edge('next'),
      rejectTo: edge('reject_to'),
      maxRejects: read('max_rejects', count) ?? 3,
    }),
    branch: () => ({ kind: 'branch', ...common, routes: readRoutes(need('next', routeList) ?? [], reporter) }),
    end: () => ({ kind: 'end', ...common }),
  };
  const faultsBefore = faults.length;
  const kind = read('kind', kinds) ?? 'stage';
  // With its kind unknown, so are the fields that it needs.
  const node = readers[faults.length > faultsBefore ? 'end' : kind]();
  reportUnread();
  return node;
}

/** `folder` names a workflow whose header does not. */
export function parseWorkflow(source: string, folder?: string): ParsedWorkflow {
  let document: ReturnType<typeof readDocument>;
  try {
    document = readDocument(source.replace(/\r\n?/g, '\n'));
  } catch (error) {
    return { faults: [{ message: messageOf(error) }], notices: [] };
  }
  const faults: WorkflowFault[] = [];
  const notices: string[] = [];
  const { read, need, reportUnread } = fieldsOf(document.header.values, {
    fault: (message) => faults.push({ message }),
    notice: (message) => notices.push(message),
  });
  const workflow = {
    name: read('name', label, !folder) ?? folder ?? '',
    description: read('description', prose) ?? '',
    body: document.body.trim(),
    reviewMode: read('review_mode', oneOf('active', 'readonly')) ?? 'active',
    maxStageRounds: read('max_stage_rounds', count) ?? 20,
    endConditions: read('end_conditions', lines) ?? [],
    nodes: (need('nodes', list) ?? []).map((node, index) => readNode(node, index, faults, notices)),
  };
  reportUnread();
  if (fold(workflow.name) === 'leave') faults.push({ message: 'name cannot be "leave", which ends a workflow' });
  if (faults.length > 0) return { faults, notices };
  const graph = checkGraph(workflow.nodes);
  if (graph.faults.length > 0) return { faults: graph.faults, notices };
  return { workflow, faults, notices: [...notices, ...graph.notices] };
}
