import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { send } from '../../../server/team/loop/steering.ts';
import { expectSound, finish, seeThrough } from './invariants.ts';
import { simulate } from './world.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('a driver takes the turn in place of the model, and is steered, given its results and never compacted', async () => {
  const heard = [];
  const driver = {
    async stream({ messages }, onDelta, signal) {
      heard.push(messages.at(-1).text);
      if (heard.length === 1) await new Promise((_, reject) => signal.addEventListener('abort', reject));
      onDelta('text', 'Working.');
      const calls = heard.length === 2 ? [{ providerId: 'p', tool: 'read_file', arguments: '{"what":"it"}' }] : [];
      return { calls, cutOff: false };
    },
  };
  const reply = () => expect.unreachable('The model was called.');
  const simulation = simulate({ pick: () => 0, reply, driver, contextWindow: 100 });
  const terms = { workspace: '/', permissions: 'workspace', supervision: 'results' };
  const id = await finish(simulation.conversations.create('team-leader', terms));
  for (const text of ['Begin. '.repeat(500), 'Change course.']) {
    await finish(simulation.conversations.use(id, (team) => send(team, text.slice(0, 5), { text })));
    await vi.advanceTimersByTimeAsync(100);
  }
  await expectSound(simulation, await seeThrough(simulation, id));
  expect(heard).toEqual([expect.stringContaining('Begin.'), expect.stringContaining('Change course.'), 'Did it.']);
});
