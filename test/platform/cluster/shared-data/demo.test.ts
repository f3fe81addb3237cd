import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startMuster } from '../../../support/muster.ts';

test("a demo's workspace goes with the last conversation that works in it", async () => {
  const muster = await startMuster();
  const team = await muster.create({ demo: true });
  const { workspace } = await team.event('conversation.created');
  const fork = await muster.watch((await team.request('fork')).conversation);
  await team.request('delete');
  expect(existsSync(workspace)).toBe(true);
  await fork.request('delete');
  expect(existsSync(workspace)).toBe(false);
});
