import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { stagger } from '../../server/models/reply/stagger.ts';
import { times } from '../support/model.ts';

test('of replies that end together the first goes on at once, and the rest in order, a few in each turn', async () => {
  const passed = [];
  const all = Promise.all(times(100, (index) => stagger().then(() => passed.push(index))));
  await Promise.resolve();
  expect(passed).toEqual([0]);
  await nextTurn();
  expect(passed.length).toBeLessThan(10);
  await all;
  expect(passed).toEqual(times(100, (index) => index));
});
