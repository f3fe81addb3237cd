import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withValue } from '../../../server/platform/settings/jsonc/edit.ts';
import { parseJsonc } from '../../../server/platform/settings/jsonc/read.ts';

// Few names and values, so that the two sides have much in common.
const { object } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(1, null, 'a', '// b'), tie('list'), tie('object')),
  list: fc.array(tie('value'), { maxLength: 4 }),
  object: fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('value')),
}));

const LAYOUTS = [
  (value) => JSON.stringify(value),
  (value) => JSON.stringify(value, null, 2).replaceAll('\n', ' // note\r\n'),
  (value) => JSON.stringify(value, null, 2).replace(/\n(?= *[\]}])/g, ', /* note */\n'),
  (value) => JSON.stringify(value, null, 2).replaceAll(',\n', ' // note\n,'),
];

test('any text can be edited to hold any value', () => {
  fc.assert(
    fc.property(object, object, fc.constantFrom(...LAYOUTS), (before, after, layout) => {
      expect(parseJsonc(withValue(layout(before), after))).toEqual(after);
    }),
    { numRuns: 2000, seed: 1 },
  );
});
