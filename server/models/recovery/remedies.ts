// From a provider's refusal to the quirk that avoids it. No two word a refusal alike, but nearly all name the field.

import type { Quirks } from '../../../shared/api/models.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import type { ModelRequest } from '../../team/ports.ts';
import { OPTIONAL_KEYWORDS } from '../request/schema-keywords.ts';

export interface Remedy {
  /** Continues "Muster now", as in "leaves out store". */
  change: string;
  quirks: Quirks;
}

/** Says that a field is not taken at all. A value that is only out of range is for its author to correct. */
const NOT_TAKEN =
  /unknown|unrecogni[sz]ed|unexpected|unsupported|deprecated|must be verified|extra_forbidden|(not|n't) (\w+ )?(support|permitted|allowed)|only .{0,40}supported|found that support/i;

/** The remedy for `complaint`, if it names something of `request` that Muster can do without. */
export function remedyFor(complaint: string, quirks: Required<Quirks>, request: ModelRequest): Remedy | undefined {
  if (/reasoning_content.{0,40}(must be passed back|is missing)/.test(complaint))
    return { change: 'sends reasoning_content with every reply', quirks: { requires: 'reasoning_content' } };
  if (/missing a .?thought_signature/.test(complaint))
    return { change: 'sends a thought_signature with calls', quirks: { requires: 'thought_signature' } };
  if (/could not understand the instance|type is not defined|must have a .type. key/.test(complaint))
    return { change: 'gives every value in a schema a type', quirks: { schemas: 'typed' } };
  if (/either .reasoning_effort. or custom .thinking_config/.test(complaint))
    return { change: 'does not ask to see thinking', quirks: { thinking: { reasoning_effort: 'high' } } };
  const most = Number(/max_tokens: \d+ > (\d+)/.exec(complaint)?.[1]);
  if (most) return { change: `asks for ${most} tokens at most`, quirks: { extra: { max_tokens: most } } };
  if (!NOT_TAKEN.test(complaint)) return undefined;

  // A refusal may go on to quote the request or to suggest another field, so the first name counts, at its longest.
  const named = [...optionalParts(complaint, quirks, request)].flatMap(([name, remedy]) => {
    const match = patternOf(name).exec(complaint);
    return match ? { remedy, start: match.index, length: match[0].length } : [];
  });
  return named.sort((a, b) => a.start - b.start || b.length - a.length)[0]?.remedy;
}

/** `thinking.display` may be written `thinking.adaptive.display`, and `reasoning_effort` as `reasoning.effort`. */
function patternOf(name: string): RegExp {
  const steps = name.split('.').map((step) => step.replace(/\W/g, '.').replaceAll('_', '[._]'));
  return new RegExp(`\\b${steps.join('\\W+(?:\\w+\\W+)?')}\\b`);
}

/** All that a request works without, by name. Of two with one name, the one that would be sent comes first. */
function* optionalParts(
  complaint: string,
  quirks: Required<Quirks>,
  { sampling = {}, thinking }: ModelRequest,
): Generator<[name: string, Remedy]> {
  const without = (name: string, changed: Quirks): [string, Remedy] => [
    name,
    { change: `leaves out ${name}`, quirks: changed },
  ];

  if (/messages/.test(complaint))
    for (const name of ['reasoning_content', 'reasoning_details', 'reasoning', 'extra_content'])
      yield without(name, { replay: 'never', requires: 'nothing' });
  if (/tools|function|schema/.test(complaint)) {
    for (const name of OPTIONAL_KEYWORDS) yield without(name, { omitKeywords: [...quirks.omitKeywords, name] });
    for (const name of Object.keys(quirks.toolExtra)) yield without(name, { toolExtra: { [name]: null } });
  }
  if (quirks.cache !== 'automatic')
    yield without(quirks.cache === 'key' ? 'prompt_cache_key' : 'cache_control', { cache: 'automatic' });

  // The model takes other values of the field, which other roles may be giving.
  const isWrongValue = /supported values/i.test(complaint);
  for (const field of isWrongValue ? [] : Object.keys(sampling)) {
    const name = Object.hasOwn(quirks.rename, field) ? quirks.rename[field] : field;
    if (!name) continue;
    // A limit on the reply bounds its cost, so it is given its other name and never left out.
    const other = name === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
    if (/^max_.*tokens$/.test(name))
      yield [name, { change: `sends ${name} as ${other}`, quirks: { rename: { [field]: other } } }];
    else yield without(name, name === 'tool_choice' ? { forcesTools: 'never' } : { rename: { [field]: null } });
  }

  for (const layer of thinking ? ([thinking, 'extra'] as const) : (['extra'] as const)) {
    // A mode's fields replace the preset's whole, while `extra` adds to it.
    const others = layer === 'extra' ? {} : quirks[layer];
    for (const [name, value] of Object.entries(quirks[layer])) {
      if (value === null || name === 'max_tokens') continue;
      yield without(name, { [layer]: { ...others, [name]: null } });
      const inner = isObject(value) ? Object.entries(value) : [];
      for (const [part] of inner.filter(([key]) => key !== 'type' && inner.length > 1)) {
        const rest = Object.fromEntries(inner.filter(([key]) => key !== part));
        yield without(`${name}.${part}`, { [layer]: { ...others, [name]: rest } });
      }
    }
  }
}
