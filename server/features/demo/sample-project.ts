// A bill splitter that loses a cent. The script reads and edits these very lines.
export const FAULTY_LINE = '  return Array.from({ length: people }, () => share);';
export const FIXED_LINES = `  const extra = cents % people;
  return Array.from({ length: people }, (_, i) => (i < extra ? share + 1 : share));`;
export const PROMISE = 'The shares always add up to the bill.';
export const TEST_COMMAND = 'node --test --test-reporter=spec';

export const SAMPLE_FILES = {
  'README.md': `# Fair Share

Splits a restaurant bill among friends. ${PROMISE}

Run the tests with \`node --test\`.
`,

  'package.json': `{
  "name": "fair-share",
  "private": true,
  "type": "module"
}
`,

  'split.js': `/** Each person's share of a bill, in cents. */
export function split(cents, people) {
  const share = Math.floor(cents / people);
${FAULTY_LINE}
}
`,

  'receipt.js': `import { split } from './split.js';

export function receipt(cents, names) {
  const shares = split(cents, names.length);
  return names.map((name, i) => name + ': $' + (shares[i] / 100).toFixed(2)).join('\\n');
}
`,

  'split.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { split } from './split.js';

test('an even bill gives equal shares', () => {
  assert.deepEqual(split(1200, 3), [400, 400, 400]);
});

test('no cent goes missing', () => {
  const [first, second, third] = split(1000, 3);
  assert.equal(first + second + third, 1000);
});
`,
};
