// Writes docs/protocol-reference.md from the schemas. reference.test.ts keeps that file current.
import { Listing } from '../../../shared/api/conversations.ts';
import { Command, Replies } from '../../../shared/protocol/commands.ts';
import { Entry, TeamEvent } from '../../../shared/protocol/events.ts';
import { Fault, Frame } from '../../../shared/protocol/frames.ts';
import { Allowance, Call, Guardrail, Image, Replay, Setup, Usage } from '../../../shared/protocol/records.ts';
import { Rule } from '../../../shared/protocol/rules.ts';
import { Workflow } from '../../../shared/protocol/workflow.ts';
import { TeamPart, TeamState } from '../../../shared/state/team-state.ts';
import { routesIn } from './served-routes.ts';

const TYPES = { Allowance, Call, Entry, Fault, Guardrail, Image, Listing, Replay, Rule, Setup, Usage };
const links = new Map([
  ...Object.entries(TYPES).map(([name, schema]) => [schema.def, `[${name}](#${name.toLowerCase()})`]),
  [TeamEvent.def, '[event](#events)'],
  [TeamState.def, '[TeamState](../shared/state/team-state.ts)'],
  [TeamPart.def, '[TeamPart](../shared/state/team-state.ts)'],
  [Workflow.def, '[Workflow](../shared/protocol/workflow.ts)'],
]);

const isOptional = (schema) => schema.safeParse(undefined).success;
const nameOf = ([name, schema]) => `\`${name}${isOptional(schema) ? '?' : ''}\``;
const optionsOf = (schema) => schema.options?.flatMap(optionsOf) ?? [schema];

function typeOf(schema) {
  const { def } = schema;
  if (links.has(def)) return links.get(def);
  switch (def.type) {
    case 'optional':
      return typeOf(def.innerType);
    case 'nullable':
      return `${typeOf(def.innerType)} or null`;
    case 'enum':
    case 'literal':
      return (schema.options ?? def.values).map((value) => `\`${value}\``).join(', ');
    case 'union':
      return def.options.map(typeOf).join(' or ');
    case 'array':
      return `list of ${typeOf(def.element)}`;
    case 'record':
      return `map to ${typeOf(def.valueType)}`;
    case 'object':
      return `{${Object.entries(def.shape)
        .map((field) => `${nameOf(field)}: ${typeOf(field[1])}`)
        .join(', ')}}`;
    case 'number':
      return schema.isInt ? 'integer' : 'number';
    case 'unknown':
      return 'anything';
    case 'string':
    case 'boolean':
      return def.type;
    default:
      throw new Error(`The reference has no words for a schema of type ${def.type}.`);
  }
}

export function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 ? [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n') : [];
}

const fields = (heading, { shape }, ...without) =>
  table(
    [heading, 'Type', 'Notes'],
    Object.entries(shape)
      .filter(([name]) => !without.includes(name))
      .map((field) => [nameOf(field), typeOf(field[1]), field[1].description ?? '']),
  );

function variant(schema, ...without) {
  const { type, ok } = schema.shape;
  if (!schema.description) throw new Error(`${type.value} has no description.`);
  const title = `### \`${type.value}\`${ok ? `, ${ok.value ? 'ok' : 'not ok'}` : ''}`;
  return [title, schema.description, fields('Field', schema, 'type', ...without)];
}

const routeRow = ({ name, who, summary, query }) => [
  `\`${name}\``,
  Object.keys(query.properties)
    .map((field) => `\`${field}${query.required.includes(field) ? '' : '?'}\``)
    .join(', '),
  who,
  summary,
];

export const reference = (document) =>
  `${[
    '# Protocol reference',
    'Generated from the schemas in `shared/` by `npx vitest run test/api/people/reference -u`. [Protocol](protocol.md) explains how the parts work together. A `?` marks what is optional.',
    '## Commands',
    'Each also has its `type`, and a string `id` of your choice.',
    Command.options.map((command) => {
      const reply = Replies[command.shape.type.value];
      return [variant(command, 'id'), reply ? fields('The reply adds', reply) : []];
    }),
    '## Frames',
    'Each has its `type`, and all but `reply` name their `conversation`.',
    optionsOf(Frame).map((frame) => variant(frame, 'conversation')),
    '## Events',
    TeamEvent.options.map((event) => variant(event)),
    '## Types',
    Object.entries(TYPES).map(([name, schema]) => [`### ${name}`, fields('Field', schema)]),
    '## Routes',
    '[openapi.json](openapi.json) has their bodies and responses. "Least token" is explained in [People](people.md).',
    document.tags.map(({ name }) => [
      `### ${name}`,
      table(
        ['Route', 'Query', 'Least token', 'Purpose'],
        routesIn(document)
          .filter(({ topic }) => topic === name)
          .map(routeRow),
      ),
    ]),
  ]
    .flat(Infinity)
    .join('\n\n')}\n`;
