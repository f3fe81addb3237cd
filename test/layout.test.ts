import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';

test('server/ has at most 12 entries', () => {
  expect(readdirSync('server').length).toBeLessThanOrEqual(12);
});

test.each(['server', 'shared'])('no folder of %s/ has more than 18 files', (root) => {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const counts = new Map();
  for (const { parentPath } of files) counts.set(parentPath, (counts.get(parentPath) ?? 0) + 1);
  expect([...counts].filter(([, count]) => count > 18)).toEqual([]);
});
