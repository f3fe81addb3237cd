// Has each agent, and Muster, read a file, and prints every header and field in which their requests differ.
import { join } from 'node:path';
import { AGENTS, musterLike } from './agents.mjs';
import { inNewHome, runAgent } from './launch.mjs';
import { startRecorder } from './recorder.mjs';

/** Prompts, and what the tools are called and given, differ by design. */
const PROSE = /^(text|description|content|output|instructions|system|name|arguments)$/;
const SCHEMA = /^(input_schema|parameters|parametersJsonSchema)$/;
const ARGUMENTS = /^(input|args)$/;

/** The requests of one run. */
const record = ({ provider, model, call, launch }) =>
  inNewHome(async (home) => {
    const recorder = await startRecorder(call(join(home, 'project/note.txt')));
    const how = launch({ origin: recorder.origin, provider, model, task: 'Read note.txt.' });
    const files = { 'project/note.txt': 'Hello.\n', ...how.files };
    const { stderr } = await runAgent(home, { ...how, files }).finally(recorder.close);
    if (recorder.requests.length < 2)
      throw new Error(`${how.command.join(' ')} did not send a result back.\n${stderr}`);
    return recorder.requests;
  });

function* keywordsOf(schema) {
  if (typeof schema !== 'object') return;
  yield* Object.keys(schema);
  const { properties = {}, items, additionalProperties, anyOf = [], oneOf = [], allOf = [] } = schema;
  for (const inner of [...Object.values(properties), items, additionalProperties, ...anyOf, ...oneOf, ...allOf])
    yield* keywordsOf(inner);
}

/** Each value as `path = value`. The members of a list are told apart by their role or type. */
function* linesOf(value, path, name = '') {
  if (SCHEMA.test(name)) for (const keyword of keywordsOf(value)) yield `${path} has ${keyword}`;
  else if (Array.isArray(value))
    for (const item of value) yield* linesOf(item, `${path}[${item?.role ?? item?.type ?? ''}]`);
  else if (ARGUMENTS.test(name)) yield `${path} = {…}`;
  else if (value && typeof value === 'object')
    for (const [key, inner] of Object.entries(value)) yield* linesOf(inner, `${path}.${key}`, key);
  else yield `${path} = ${value && PROSE.test(name) ? '"…"' : JSON.stringify(value).slice(0, 200)}`;
}

const linesIn = (requests) =>
  new Set(
    requests.flatMap(({ url, headers: { host: _, 'content-length': __, ...headers }, body }) => [
      `url = ${url}`,
      ...linesOf(headers, 'header'),
      ...linesOf(body, 'body'),
    ]),
  );

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : Object.keys(AGENTS)) {
  const agent = AGENTS[name];
  if (!agent) throw new Error(`There is no agent "${name}". Choose among ${Object.keys(AGENTS).join(', ')}.`);
  const theirs = linesIn(await record(agent));
  const ours = linesIn(await record(musterLike(agent)));
  const all = [...new Set([...theirs, ...ours])].sort();
  const different = all.filter((line) => theirs.has(line) !== ours.has(line));
  console.log(`\n${name} and Muster on ${agent.model}: ${all.length - different.length} the same`);
  for (const line of different) console.log(`  ${(ours.has(line) ? 'Muster' : name).padEnd(9)}${line}`);
}
