import { expect, test } from 'vitest';
import { startInRepository } from './support.ts';

test("a commit of over 512 MB reaches the user's repository", { timeout: 180_000 }, async (context) => {
  const { team, user } = await startInRepository(context);
  // Stored as they are, the zeros make a large pack in little time.
  user('git config core.compression 0; git config core.bigFileThreshold 1m');
  expect(await team('truncate -s 520M large && git add large && git commit -qm Large')).toBe('');
  expect(user('git log -1 --format=%s; git cat-file -s HEAD:large')).toBe(`Large\n${520 * 2 ** 20}\n`);
});
