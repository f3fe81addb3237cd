// What providers refuse in a tool's schema. One fault in one tool fails the whole request.

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function* nodesOf(schema) {
  yield schema;
  const maps = [schema?.properties, schema?.patternProperties].flatMap((map) => Object.values(map ?? {}));
  const others = [schema?.items, schema?.anyOf, schema?.oneOf, schema?.allOf].flat();
  for (const inner of [...maps, ...others]) if (inner !== undefined) yield* nodesOf(inner);
  if (isObject(schema?.additionalProperties)) yield* nodesOf(schema.additionalProperties);
}

const rootsOf = ({ tools = [] }) => tools.map((tool) => tool.input_schema ?? (tool.function ?? tool).parameters);
const atEachNode =
  (...rules) =>
  (body) =>
    validSchemas(body) ||
    rootsOf(body)
      .flatMap((root) => [...nodesOf(root)])
      .flatMap((node) => rules.map((rule) => rule(node)))
      .find(Boolean);

const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

function invalid(node) {
  if (typeof node === 'boolean') return false;
  if (node.$ref) return 'a reference leads nowhere';
  if (![node.type ?? []].flat().every((type) => TYPES.includes(type))) return 'a type is unknown';
  if (node.type === 'array' && !isObject(node.items)) return 'an array schema is missing items';
  if ('required' in node && !Array.isArray(node.required)) return 'required must be an array';
  if ('properties' in node && !isObject(node.properties)) return 'properties must be an object';
  return (
    ['minimum', 'exclusiveMinimum'].some((name) => name in node && typeof node[name] !== 'number') && 'a bad bound'
  );
}

export function validSchemas(body) {
  const roots = rootsOf(body);
  if (roots.some((root) => root.type !== 'object' || root.anyOf || root.oneOf || root.allOf || root.enum))
    return 'a schema must be an object, with no choice at the top level';
  return roots
    .flatMap((root) => [...nodesOf(root)])
    .map(invalid)
    .find(Boolean);
}

export const claudeSchemas = (body) =>
  validSchemas(body) ||
  (rootsOf(body).some((root) => Object.keys(root.properties).some((name) => !/^[a-zA-Z0-9_.-]{1,64}$/.test(name))) &&
    "Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'");

const hasType = (node) => !node.type && !node.anyOf && 'type is not defined';
const requiresOnlyItsOwn = (node) =>
  node.required?.some((name) => !node.properties?.[name]) && 'a required property is not defined';

export const kimiSchemas = atEachNode(
  hasType,
  requiresOnlyItsOwn,
  (node) => node.type && node.anyOf && 'when using anyOf, type should be defined in anyOf items',
);

const GEMINI_KEYWORDS =
  /^(type|format|title|description|nullable|enum|default|properties|required|items|anyOf|pattern|(min|max)(imum|Items|Length))$/;

export const geminiSchemas = atEachNode(
  hasType,
  requiresOnlyItsOwn,
  // Worded so that it names no keyword, which Muster would then learn to leave out.
  (node) => Object.keys(node).some((name) => !GEMINI_KEYWORDS.test(name)) && 'Cannot find field',
  (node) => Array.isArray(node.type) && 'Proto field is not repeating',
  (node) => node.anyOf && Object.keys(node).length > 1 && 'when using any_of, it must be the only field set',
  (node) => node.enum?.some((value) => typeof value !== 'string' || !value) && 'enum: needs words',
  (node) => node.format && !['enum', 'date-time'].includes(node.format) && 'a string has a bad format',
  (node) => node.items && node.type !== 'array' && 'items: field predicate failed',
);

export const llamaSchemas = atEachNode((node) => (node.pattern || node.maxLength) && 'the grammar is broken');
